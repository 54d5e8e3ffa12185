#include "walk/blocks.h"

#include "heap/allocator.h"

enum { LEAF_PAGES = 1 << BLOCKS_LEAF_BITS, LEAF_BYTES = LEAF_PAGES * PAGE_BYTES };

typedef struct {
    Blocks *blocks;
    const ForeignHeap *heap;
} Collector;

SizeT huge_block_size(const WalkBlock *block)
{
    Block whole;

    return any_block_holding(block->start, &whole) ? whole.size : block->size;
}

static Addr end_of(const WalkBlock *block)
{
    return block->start + MAX(block_size(block), 1);
}

/* With no array, only counts. */
static void collect(const Block *block, void *data)
{
    const Collector *collector = data;
    Blocks *blocks = collector->blocks;

    if (block->owner.site == SITE_CHUNKS)
        return;
    if (blocks->at) {
        BlockTraits traits = collector->heap && collector->heap->traits_of
                                 ? collector->heap->traits_of(block->start)
                                 : (BlockTraits){0};

        blocks->at[blocks->count] =
            (WalkBlock){block->start, MIN(block->size, ~0U), block->owner.site,
                        traits.holds_no_pointers, traits.is_collectable};
    }
    blocks->count++;
}

/* Gives how many are of our own allocator. Those come first, and in order. */
static UInt collect_all(Blocks *blocks)
{
    blocks->count = 0;
    allocator_each_block(collect, &(Collector){blocks, NULL});
    UInt own = blocks->count;
    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next)
        block_index_each(heap->blocks, collect, &(Collector){blocks, heap});
    return own;
}

static Int outermost_first(const void *first, const void *second)
{
    const WalkBlock *one = first;
    const WalkBlock *other = second;

    return THREE_WAY(one->start, other->start) ?: THREE_WAY(other->size, one->size);
}

static void sort_and_separate(Blocks *blocks)
{
    UInt kept = 0;

    VG_(ssort)(blocks->at, blocks->count, sizeof(WalkBlock), outermost_first);
    for (UInt i = 0; i < blocks->count; i++) {
        if (i + 1 == blocks->count || end_of(&blocks->at[i]) <= blocks->at[i + 1].start)
            blocks->at[kept++] = blocks->at[i];
    }
    blocks->count = kept;
}

NodeId blocks_first_above(const Blocks *blocks, Addr address)
{
    NodeId low = 0;

    for (NodeId high = blocks->count; low < high;) {
        NodeId middle = low + (high - low) / 2;

        if (end_of(&blocks->at[middle]) > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static SizeT leaf_count(const Blocks *blocks)
{
    return (blocks->high - blocks->low) / LEAF_BYTES + 1;
}

static void index_pages(Blocks *blocks)
{
    NodeId next = 0;

    blocks->first_in_page = NEW_ZEROED(UInt *, leaf_count(blocks));
    for (SizeT leaf = 0; next < blocks->count; leaf++) {
        Addr start = blocks->low + leaf * LEAF_BYTES;

        if (blocks->at[next].start > start && blocks->at[next].start - start >= LEAF_BYTES)
            continue;
        UInt *first = blocks->first_in_page[leaf] = NEW_ZEROED(UInt, LEAF_PAGES + 1);
        for (UInt page = 0; page <= LEAF_PAGES; page++) {
            ULong page_start = start + (ULong)page * PAGE_BYTES;

            while (next < blocks->count && end_of(&blocks->at[next]) <= page_start)
                next++;
            first[page] = next;
        }
    }
}

Blocks blocks_collect(void)
{
    Blocks blocks = {0};

    collect_all(&blocks);
    blocks.at = NEW_ZEROED(WalkBlock, blocks.count);
    UInt own = collect_all(&blocks);
    if (own < blocks.count)
        sort_and_separate(&blocks);
    if (blocks.count) {
        blocks.low = VG_ROUNDDN(blocks.at[0].start, PAGE_BYTES);
        blocks.high = end_of(&blocks.at[blocks.count - 1]);
    }
    index_pages(&blocks);
    return blocks;
}

void blocks_destroy(Blocks *blocks)
{
    for (SizeT leaf = 0; leaf < leaf_count(blocks); leaf++)
        VG_(free)(blocks->first_in_page[leaf]);
    VG_(free)(blocks->first_in_page);
    VG_(free)(blocks->at);
}
