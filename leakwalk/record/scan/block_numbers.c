#include "record/scan/block_numbers.h"

enum {
    PAGE = 1 << NUMBERS_PAGE_BITS,
    LEAF_PAGES = 1 << NUMBERS_LEAF_BITS,
    LEAF = PAGE * LEAF_PAGES,
    NEAR_PAGES = 16, /* A block's start is sought so far back, within its leaf. */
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
    size_t in_leaf = (block->start - numbers->low) % LEAF;

    if (!*leaf) {
        sum_leaf(collector->latest_leaf);
        collector->latest_leaf = *leaf = NEW_IN(numbers->arena, unsigned, LEAF_PAGES + 1);
        **leaf = numbers->count;
    }
    (*leaf)[in_leaf / PAGE + 1]++;
    if (block->size > MIN(NEAR_PAGES * PAGE, LEAF - in_leaf))
        array_add(numbers->far_reaching, &(PlacedBlock){block->start, block->size, numbers->count});
    numbers->blocks[numbers->count++] = (NumberedBlock){
        block->start % PAGE, MIN(block->size, NUMBERS_MOST_SIZE), traits.is_collectable};
}

static size_t leaf_count(const BlockNumbers *numbers)
{
    return (numbers->high - numbers->low) / LEAF + 1;
}

BlockNumbers numbers_collect(Process *process, Arena *arena)
{
    BlockNumbers numbers = {process, arena, .far_reaching = NEW_ARRAY_IN(arena, PlacedBlock),
                            .recent = NEW_IN(arena, PlacedBlock, NUMBERS_RECENT)};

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
    arena_free(numbers->arena, numbers->recent);
    array_delete(numbers->far_reaching);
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

/* Its size is 0 if there is none that starts at or below the address. */
static PlacedBlock far_reaching_below(const BlockNumbers *numbers, Addr address)
{
    size_t count = ARRAY_COUNT_UP_TO(PlacedBlock, numbers->far_reaching, start, address);

    return count ? *ARRAY_AT(PlacedBlock, numbers->far_reaching, count - 1) : (PlacedBlock){0};
}

static PlacedBlock placed(const BlockNumbers *numbers, NodeId block, Addr in_its_page)
{
    return (PlacedBlock){ROUND_DOWN(in_its_page, PAGE) + numbers->blocks[block].offset,
                         numbers->blocks[block].size, block};
}

/* No block starts in the address's page, at or below it. */
static PlacedBlock nearest_below(const BlockNumbers *numbers, Addr address)
{
    const unsigned *page = numbers_of_page(numbers, address);
    size_t near = page ? MIN((address - numbers->low) % LEAF / PAGE, NEAR_PAGES) : 0;

    for (size_t back = 1; back <= near; back++) {
        if (*(page - back) != page[0])
            return placed(numbers, page[0] - 1, address - back * PAGE);
    }
    return far_reaching_below(numbers, address);
}

/* A program that cuts its objects from larger blocks points into the same few again and again. */
NodeId numbers_search(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    enum { FAR_INSIDE = 256 };
    NodeId last = last_in_page(numbers, address);
    PlacedBlock block =
        LIKELY(last != NO_NODE) ? placed(numbers, last, address) : nearest_below(numbers, address);

    *inside = address - block.start;
    if (*inside >= block.size)
        return *inside || last == NO_NODE ? NO_NODE : last;
    if (*inside >= FAR_INSIDE)
        *numbers_recent(numbers, address) = block;
    return block.number;
}

size_t numbers_size(const BlockNumbers *numbers, NodeId block, Addr start)
{
    return numbers->blocks[block].size == NUMBERS_MOST_SIZE
               ? far_reaching_below(numbers, start).size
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
