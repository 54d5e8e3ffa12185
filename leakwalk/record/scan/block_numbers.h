/* Numbers the live blocks in order of address, for as long as a scan lasts, and finds the one that
 * an address points into. It takes four bytes for each block, and four for each page of the heap.
 */
#pragma once

#include "core/graph/graph.h"
#include "record/blocks/all_blocks.h"

enum { RANK_PAGE_BITS = 12, RANK_LEAF_BITS = 12, RANK_MOST_SIZE = (1 << 19) - 1 };

typedef struct {
    unsigned offset : RANK_PAGE_BITS; /* Of its start, in its page. */
    unsigned size : 19;               /* At most RANK_MOST_SIZE. */
    unsigned is_collectable : 1;
} RankedBlock;

typedef struct {
    Arena *arena;
    RankedBlock *blocks;
    unsigned count;
    Addr low, high;
    unsigned **leaves; /* By leaf and then page, from `low`: how many blocks start below it. */
} Ranks;

Ranks ranks_collect(Arena *arena);
void ranks_destroy(Ranks *ranks);

/* NULL, or the counts for an address's page and for the next. */
static inline const unsigned *ranks_of_page(const Ranks *ranks, Addr address)
{
    Addr page = (address - ranks->low) >> RANK_PAGE_BITS;
    const unsigned *leaf = ranks->leaves[page >> RANK_LEAF_BITS];

    return leaf ? &leaf[page & ((1 << RANK_LEAF_BITS) - 1)] : NULL;
}

static inline bool ranks_may_hold(const Ranks *ranks, Addr address)
{
    return address - ranks->low < ranks->high - ranks->low;
}

/* Blocks are mostly spread evenly over their page, so this is mostly right, or one off. */
static inline NodeId ranks_guess(const unsigned *page, Addr address)
{
    return page[0] +
           ((page[1] - page[0]) * (unsigned)(address % (1 << RANK_PAGE_BITS)) >> RANK_PAGE_BITS);
}

/* The block that holds an address, or NO_NODE, and how far into it that is. The address must be one
 * that the ranks may hold. At worst O(blocks in the page). */
NodeId ranks_find(const Ranks *ranks, Addr address, size_t *inside);

size_t ranks_size(const Ranks *ranks, NodeId block, Addr start);

/* The start of the first block that ends above an address, and its end. False if there is none
 * below `limit`. O(pages up to that). */
bool ranks_next_block(const Ranks *ranks, Addr address, Addr limit, Addr *start, Addr *end);
