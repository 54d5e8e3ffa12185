#include "record/scan/block_numbers.h"

enum {
    PAGE = 1 << NUMBERS_PAGE_BITS,
    LEAF_PAGES = 1 << NUMBERS_LEAF_BITS,
    LEAF = PAGE * LEAF_PAGES
};

static void measure(const Block *block, BlockTraits traits, void *data)
{
    BlockNumbers *numbers = data;

    (void)traits;
    if (!numbers->count++)
        numbers->low = ROUND_DOWN(block->start, PAGE);
    numbers->high = block->start + MAX(block->size, 1);
}

typedef struct {
    BlockNumbers *numbers;
    unsigned *latest_leaf;
} Collector;

/* Until then each page counts its own blocks, in the entry after its own. */
static void sum_leaf(unsigned *leaf)
{
    for (unsigned page = 0; leaf && page < LEAF_PAGES; page++)
        leaf[page + 1] += leaf[page];
}

/* Blocks come in order, so a leaf is complete when the next is made. */
static void add_block(const Block *block, BlockTraits traits, void *data)
{
    Collector *collector = data;
    BlockNumbers *numbers = collector->numbers;
    unsigned **leaf = &numbers->leaves[(block->start - numbers->low) / LEAF];

    if (!*leaf) {
        sum_leaf(collector->latest_leaf);
        collector->latest_leaf = *leaf = NEW_IN(numbers->arena, unsigned, LEAF_PAGES + 1);
        **leaf = numbers->count;
    }
    (*leaf)[(block->start - numbers->low) % LEAF / PAGE + 1]++;
    numbers->blocks[numbers->count++] = (NumberedBlock){
        block->start % PAGE, MIN(block->size, NUMBERS_MOST_SIZE), traits.is_collectable};
}

static size_t leaf_count(const BlockNumbers *numbers)
{
    return (numbers->high - numbers->low) / LEAF + 1;
}

BlockNumbers numbers_collect(Process *process, Arena *arena)
{
    BlockNumbers numbers = {process, .arena = arena};

    process->each_block(process, arena, measure, &numbers);
    numbers.blocks = NEW_IN(arena, NumberedBlock, numbers.count + 1);
    numbers.leaves = NEW_IN(arena, unsigned *, leaf_count(&numbers));
    numbers.count = 0;

    Collector collector = {&numbers, NULL};

    process->each_block(process, arena, add_block, &collector);
    sum_leaf(collector.latest_leaf);
    return numbers;
}

/* The leaves are small, and go with the arena. */
void numbers_destroy(BlockNumbers *numbers)
{
    arena_free(numbers->arena, numbers->blocks);
    arena_free(numbers->arena, numbers->leaves);
}

/* The first of a page's blocks that starts above an address, or else the first after the page. */
static NodeId first_above(const BlockNumbers *numbers, const unsigned *page, Addr address)
{
    NodeId next = numbers_guess(page, address);

    while (next < page[1] && numbers->blocks[next].offset <= address % PAGE)
        next++;
    while (next > page[0] && numbers->blocks[next - 1].offset > address % PAGE)
        next--;
    return next;
}

/* The last block that starts in an address's page, and not above it. */
static NodeId last_in_page(const BlockNumbers *numbers, Addr address)
{
    const unsigned *page = numbers_of_page(numbers, address);
    NodeId next = page ? first_above(numbers, page, address) : 0;

    return page && next > page[0] ? next - 1 : NO_NODE;
}

/* Only its heap knows where a block starts that reaches in from far below. */
static NodeId ask_heap(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    Block whole;

    if (!numbers->process->block_holding(numbers->process, address, &whole) ||
        !numbers_may_hold(numbers, whole.start))
        return NO_NODE;
    NodeId block = last_in_page(numbers, whole.start);
    *inside = address - whole.start;
    return block != NO_NODE && numbers->blocks[block].offset == whole.start % PAGE &&
                   numbers->blocks[block].size == MIN(whole.size, NUMBERS_MOST_SIZE)
               ? block
               : NO_NODE;
}

/* No block starts in the address's page, at or below it. */
static NodeId find_from_below(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    enum { NEAR_PAGES = 16 };
    const unsigned *page = numbers_of_page(numbers, address);
    size_t near = page ? MIN((address - numbers->low) % LEAF / PAGE, NEAR_PAGES) : 0;

    for (size_t back = 1; back <= near; back++) {
        NodeId block = page[0] - 1;

        if (*(page - back) == page[0])
            continue;
        *inside = back * PAGE + address % PAGE - numbers->blocks[block].offset;
        return *inside < numbers->blocks[block].size ? block : NO_NODE;
    }
    return ask_heap(numbers, address, inside);
}

NodeId numbers_find(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    NodeId block = last_in_page(numbers, address);

    if (UNLIKELY(block == NO_NODE))
        return find_from_below(numbers, address, inside);
    *inside = address % PAGE - numbers->blocks[block].offset;
    return !*inside || *inside < numbers->blocks[block].size ? block : NO_NODE;
}

size_t numbers_size(const BlockNumbers *numbers, NodeId block, Addr start)
{
    Block whole;

    return numbers->blocks[block].size == NUMBERS_MOST_SIZE &&
                   numbers->process->block_holding(numbers->process, start, &whole)
               ? whole.size
               : numbers->blocks[block].size;
}

bool numbers_next_block(const BlockNumbers *numbers, Addr address, Addr limit, Addr *start,
                        Addr *end)
{
    size_t inside = 0;

    address = MAX(address, numbers->low);
    limit = MIN(limit, numbers->high);
    NodeId block = address < limit ? numbers_find(numbers, address, &inside) : NO_NODE;
    *start = address - (block == NO_NODE ? 0 : inside);
    for (Addr at = address; block == NO_NODE && at < limit; at = (at | (PAGE - 1)) + 1) {
        const unsigned *page = numbers_of_page(numbers, at);

        if (!page) {
            at = numbers->low + ((at - numbers->low) | (LEAF - 1));
            continue;
        }
        NodeId next = at == address ? first_above(numbers, page, at) : page[0];
        if (next < page[1]) {
            block = next;
            *start = ROUND_DOWN(at, PAGE) + numbers->blocks[block].offset;
        }
    }
    if (block == NO_NODE || *start >= limit)
        return false;
    *end = *start + MAX(numbers_size(numbers, block, *start), 1);
    return true;
}
