/* Numbers the live blocks in order of address, for as long as a scan lasts, and finds the one that
 * an address points into. It takes four bytes for each block, and four for each page of the heap.
 */
#pragma once

#include "core/graph/graph.h"
#include "record/observed/process.h"

enum { NUMBERS_PAGE_BITS = 12, NUMBERS_LEAF_BITS = 12, NUMBERS_MOST_SIZE = (1 << 19) - 1 };
enum { NUMBERS_RECENT = 256 };

typedef struct {
    unsigned offset : NUMBERS_PAGE_BITS; /* Of its start, in its page. */
    unsigned size : 19;                  /* At most NUMBERS_MOST_SIZE. */
    unsigned is_collectable : 1;
} NumberedBlock;

typedef struct {
    Addr start;
    size_t size;
    NodeId number;
} PlacedBlock;

typedef struct {
    Process *process;
    Arena *arena;
    NumberedBlock *blocks;
    unsigned count;
    Addr low, high;
    unsigned **leaves;   /* By leaf and then page, from `low`: how many blocks start below it. */
    Array *far_reaching; /* Of PlacedBlock: those that cannot be found from every page of theirs. */
    PlacedBlock *recent; /* By page, the latest block that an address was found far inside of. */
} BlockNumbers;

BlockNumbers numbers_collect(Process *process, Arena *arena);
void numbers_destroy(BlockNumbers *numbers);

/* NULL, or the counts for an address's page and for the next. */
static inline const unsigned *numbers_of_page(const BlockNumbers *numbers, Addr address)
{
    Addr page = (address - numbers->low) >> NUMBERS_PAGE_BITS;
    const unsigned *leaf = numbers->leaves[page >> NUMBERS_LEAF_BITS];

    return leaf ? &leaf[page & ((1 << NUMBERS_LEAF_BITS) - 1)] : NULL;
}

static inline bool numbers_may_hold(const BlockNumbers *numbers, Addr address)
{
    return address - numbers->low < numbers->high - numbers->low;
}

/* Blocks are mostly spread evenly over their page, so this is mostly right, or one off. */
static inline NodeId numbers_guess(const unsigned *page, Addr address)
{
    return page[0] + ((page[1] - page[0]) * (unsigned)(address % (1 << NUMBERS_PAGE_BITS)) >>
                      NUMBERS_PAGE_BITS);
}

static inline PlacedBlock *numbers_recent(const BlockNumbers *numbers, Addr address)
{
    return &numbers->recent[(address >> NUMBERS_PAGE_BITS) % NUMBERS_RECENT];
}

NodeId numbers_search(const BlockNumbers *numbers, Addr address, size_t *inside);

/* The block that holds an address, or NO_NODE, and how far into it that is. The address must be one
 * that the numbers may hold. At worst O(blocks in the page). */
static inline NodeId numbers_find(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    const PlacedBlock *recent = numbers_recent(numbers, address);

    *inside = address - recent->start;
    return *inside < recent->size ? recent->number : numbers_search(numbers, address, inside);
}

size_t numbers_size(const BlockNumbers *numbers, NodeId block, Addr start);

/* The start of the first block that ends above an address, and its end. False if there is none
 * below `limit`. O(pages up to that). */
bool numbers_next_block(const BlockNumbers *numbers, Addr address, Addr limit, Addr *start,
                        Addr *end);
