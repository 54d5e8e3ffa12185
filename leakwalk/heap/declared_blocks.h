/* Blocks of the program's own allocators, which it declares by client request. */
#pragma once

#include "heap/block.h"

/* No declared block may start at the same address. O(log blocks). */
void declared_add(const Block *block);
Bool declared_remove(Addr start, Block *removed);

/* The declared block that holds an address and starts nearest below it. */
Bool declared_find(Addr address, Block *block);

/* In no particular order. */
void declared_each_block(void (*visit)(const Block *block, void *data), void *data);
