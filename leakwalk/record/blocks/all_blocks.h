/* The live blocks of every heap together, ours included. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/foreign.h"

/* The smallest that holds an address. */
bool any_block_holding(Addr address, Block *block);

/* In order of address. Chunks are left out, and so is a block that holds others, so no two overlap.
 */
typedef void (*InnerBlockVisitor)(const Block *block, BlockTraits traits, void *data);
void each_inner_block(Arena *arena, InnerBlockVisitor visit, void *data);
