#include "record/scan/block_numbers.h"

enum { PAGE = 1 << RANK_PAGE_BITS, LEAF_PAGES = 1 << RANK_LEAF_BITS, LEAF = PAGE * LEAF_PAGES };

static void measure(const Block *block, const ForeignHeap *heap, void *data)
{
    Ranks *ranks = data;

    (void)heap;
    if (!ranks->count++)
        ranks->low = ROUND_DOWN(block->start, PAGE);
    ranks->high = block->start + MAX(block->size, 1);
}

/* For now each page counts its own blocks, in the entry after its own. */
static void add_block(const Block *block, const ForeignHeap *heap, void *data)
{
    Ranks *ranks = data;
    unsigned **leaf = &ranks->leaves[(block->start - ranks->low) / LEAF];

    if (!*leaf) {
        *leaf = NEW_IN(ranks->arena, unsigned, LEAF_PAGES + 1);
        **leaf = ranks->count;
    }
    (*leaf)[(block->start - ranks->low) % LEAF / PAGE + 1]++;
    ranks->blocks[ranks->count++] =
        (RankedBlock){block->start % PAGE, MIN(block->size, RANK_MOST_SIZE),
                      foreign_traits(heap, block->start).is_collectable};
}

static size_t leaf_count(const Ranks *ranks)
{
    return (ranks->high - ranks->low) / LEAF + 1;
}

Ranks ranks_collect(Arena *arena)
{
    Ranks ranks = {.arena = arena};

    each_inner_block(arena, measure, &ranks);
    ranks.blocks = NEW_IN(arena, RankedBlock, ranks.count + 1);
    ranks.leaves = NEW_IN(arena, unsigned *, leaf_count(&ranks));
    ranks.count = 0;
    each_inner_block(arena, add_block, &ranks);
    for (unsigned **leaf = ranks.leaves; leaf < ranks.leaves + leaf_count(&ranks); leaf++) {
        for (unsigned page = 0; *leaf && page < LEAF_PAGES; page++)
            (*leaf)[page + 1] += (*leaf)[page];
    }
    return ranks;
}

/* The leaves are small, and go with the arena. */
void ranks_destroy(Ranks *ranks)
{
    arena_free(ranks->arena, ranks->blocks);
    arena_free(ranks->arena, ranks->leaves);
}

/* The first of a page's blocks that starts above an address, or else the first after the page. */
static NodeId first_above(const Ranks *ranks, const unsigned *page, Addr address)
{
    NodeId next = ranks_guess(page, address);

    while (next < page[1] && ranks->blocks[next].offset <= address % PAGE)
        next++;
    while (next > page[0] && ranks->blocks[next - 1].offset > address % PAGE)
        next--;
    return next;
}

/* The last block that starts in an address's page, and not above it. */
static NodeId last_in_page(const Ranks *ranks, Addr address)
{
    const unsigned *page = ranks_of_page(ranks, address);
    NodeId next = page ? first_above(ranks, page, address) : 0;

    return page && next > page[0] ? next - 1 : NO_NODE;
}

/* Only its heap knows where a block starts that reaches in from a lower page. */
static NodeId find_from_below(const Ranks *ranks, Addr address, size_t *inside)
{
    Block whole;

    if (!any_block_holding(address, &whole) || !ranks_may_hold(ranks, whole.start))
        return NO_NODE;
    NodeId block = last_in_page(ranks, whole.start);
    *inside = address - whole.start;
    return block != NO_NODE && ranks->blocks[block].offset == whole.start % PAGE &&
                   ranks->blocks[block].size == MIN(whole.size, RANK_MOST_SIZE)
               ? block
               : NO_NODE;
}

NodeId ranks_find(const Ranks *ranks, Addr address, size_t *inside)
{
    NodeId block = last_in_page(ranks, address);

    if (UNLIKELY(block == NO_NODE))
        return find_from_below(ranks, address, inside);
    *inside = address % PAGE - ranks->blocks[block].offset;
    return !*inside || *inside < ranks->blocks[block].size ? block : NO_NODE;
}

size_t ranks_size(const Ranks *ranks, NodeId block, Addr start)
{
    Block whole;

    return ranks->blocks[block].size == RANK_MOST_SIZE && any_block_holding(start, &whole)
               ? whole.size
               : ranks->blocks[block].size;
}

bool ranks_next_block(const Ranks *ranks, Addr address, Addr limit, Addr *start, Addr *end)
{
    size_t inside = 0;

    address = MAX(address, ranks->low);
    limit = MIN(limit, ranks->high);
    NodeId block = address < limit ? ranks_find(ranks, address, &inside) : NO_NODE;
    *start = address - (block == NO_NODE ? 0 : inside);
    for (Addr at = address; block == NO_NODE && at < limit; at = (at | (PAGE - 1)) + 1) {
        const unsigned *page = ranks_of_page(ranks, at);

        if (!page) {
            at = ranks->low + ((at - ranks->low) | (LEAF - 1));
            continue;
        }
        NodeId next = at == address ? first_above(ranks, page, at) : page[0];
        if (next < page[1]) {
            block = next;
            *start = ROUND_DOWN(at, PAGE) + ranks->blocks[block].offset;
        }
    }
    if (block == NO_NODE || *start >= limit)
        return false;
    *end = *start + MAX(ranks_size(ranks, block, *start), 1);
    return true;
}
