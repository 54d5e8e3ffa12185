/* The live blocks of every heap, numbered in order of address, for as long as a walk lasts.
 * A block that holds others is left out in their favour, so no two overlap. */
#pragma once

#include "heap/foreign.h"
#include "profile/sites.h"

typedef UInt NodeId;
#define NO_NODE (~(NodeId)0)

typedef struct {
    Addr start;
    UInt size; /* Use block_size. */
    UInt site : 30;
    Bool holds_no_pointers : 1;
    Bool is_collectable : 1;
} WalkBlock;

enum { BLOCKS_LEAF_BITS = 12 };

typedef struct {
    WalkBlock *at;
    UInt count;
    Addr low, high;
    UInt *
        *first_in_page; /* By leaf and then page, from `low`: the first block that ends above it. */
} Blocks;

Blocks blocks_collect(void);
void blocks_destroy(Blocks *blocks);

SizeT huge_block_size(const WalkBlock *block);

static inline SizeT block_size(const WalkBlock *block)
{
    return LIKELY(block->size != ~0U) ? block->size : huge_block_size(block);
}

/* The first block that ends above an address; `count` if there is none. O(log blocks). */
NodeId blocks_first_above(const Blocks *blocks, Addr address);

/* A block that is near an address, or NO_NODE if none can hold it. It reads no block's record.
 * Blocks are mostly spread evenly over their page, so it is mostly the right one or its neighbour.
 */
static inline NodeId blocks_guess(const Blocks *blocks, Addr address)
{
    if (address - blocks->low >= blocks->high - blocks->low)
        return NO_NODE;
    UWord page = (address - blocks->low) >> PAGE_BITS;
    const UInt *leaf = blocks->first_in_page[page >> BLOCKS_LEAF_BITS];
    if (!leaf)
        return NO_NODE;

    const UInt *first = &leaf[page & ((1 << BLOCKS_LEAF_BITS) - 1)];
    NodeId guess = first[0] + (first[1] - first[0]) * (UInt)(address % PAGE_BYTES) / PAGE_BYTES;
    return MIN(guess, blocks->count - 1);
}

/* The block that holds an address, or NO_NODE. At worst O(blocks in the page). */
static inline NodeId blocks_find(const Blocks *blocks, Addr address)
{
    NodeId node = blocks_guess(blocks, address);

    if (node == NO_NODE)
        return NO_NODE;
    while (node + 1 < blocks->count && blocks->at[node + 1].start <= address)
        node++;
    while (node > 0 && blocks->at[node].start > address)
        node--;
    const WalkBlock *block = &blocks->at[node];
    return address - block->start < block_size(block) || address == block->start ? node : NO_NODE;
}
