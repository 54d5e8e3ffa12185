/* A chunk is memory that a foreign heap carves its blocks from. When it is resized, those blocks go
 * with it, as their bytes do. The caller holds the recorder's lock. */
#pragma once

#include "core/base/containers.h"

/* Takes the blocks that lie in a chunk out of their heaps. They stay in the ledger. */
Array *chunk_take_contents(Addr start, size_t size);

/* Puts them at the same offsets in the chunk as it is now, and deletes `contents`. What lies beyond
 * `size` is freed. */
void chunk_put_contents(Array *contents, Addr start, size_t size);

/* Both at once. It costs nothing for a chunk that grows where it is. */
void chunk_resize(Addr old_start, size_t old_size, Addr start, size_t size);

/* Whether an address is among the blocks that the latest such change moved or freed. */
bool chunk_has_just_left(Addr address);
