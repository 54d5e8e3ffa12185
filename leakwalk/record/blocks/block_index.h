/* Blocks in order of address. The address space is cut into small zones, and only those are in a
 * search tree: an allocator works in a few zones at a time, so most calls never reach the tree.
 * At worst each is O(log blocks). The records are the caller's. */
#pragma once

#include "record/blocks/block.h"

typedef struct BlockIndex BlockIndex;

BlockIndex *block_index_create(void);

/* No two blocks may start at the same address. */
void block_index_add(BlockIndex *index, Block *block);
void block_index_remove(BlockIndex *index, const Block *block);

/* The block with the highest start that is not above `address`, or NULL. */
Block *block_index_at_or_below(BlockIndex *index, Addr address);

/* Lowest first. `visit` must not add or remove blocks. */
void block_index_each(const BlockIndex *index, BlockVisitor visit, void *data);

/* The same, a step at a time. It is good until a block is added or removed. */
typedef struct {
    const struct Zone *zone;
    unsigned next;
} IndexCursor;

IndexCursor block_index_start(const BlockIndex *index);

/* NULL at the end. */
const Block *block_index_next(IndexCursor *cursor);

/* Whether its zones and their blocks are in order. O(blocks). */
bool block_index_is_valid(const BlockIndex *index);
