/* Blocks in order of address. The address space is cut into small zones, and only those are in a
 * search tree: an allocator works in a few zones at a time, so most calls never reach the tree.
 * At worst each is O(log blocks). The records are the caller's. */
#pragma once

#include "heap/block.h"

typedef struct BlockIndex BlockIndex;

BlockIndex *block_index_create(void);

/* No two blocks may start at the same address. */
void block_index_add(BlockIndex *index, Block *block);
void block_index_remove(BlockIndex *index, const Block *block);

/* The block with the highest start that is not above `address`, or NULL. */
Block *block_index_at_or_below(BlockIndex *index, Addr address);

/* Lowest first. `visit` must not add or remove blocks. */
void block_index_each(const BlockIndex *index, BlockVisitor visit, void *data);
