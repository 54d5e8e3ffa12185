/* Heaps that the program manages itself, and all heaps' blocks together. */
#include "record/blocks/all_blocks.h"
#include "record/blocks/allocator.h"
#include "record/blocks/columns.h"
#include "support/process.h"

enum { PLACES = 60, POOLS = 4, SITE = SITE_CHUNKS + 1 };

TEST(foreign_blocks_keep_their_pools_and_columns)
{
    ForeignHeap *heap = foreign_heap_create();
    ColumnId column = column_create();
    const Block *stored[PLACES] = {0};
    Addr pool_of[PLACES];

    for (unsigned step = 0; step < 3000; step++) {
        unsigned i = random_below(PLACES);
        Addr pool = 1 + random_below(POOLS);

        EXPECT(foreign_starting_at(heap, i * 100) == stored[i]);
        if (!stored[i]) {
            pool_of[i] = random_below(POOLS + 1);
            stored[i] = foreign_add(heap, &(Block){.start = i * 100, .size = 50}, pool_of[i]);
            column_set(column, stored[i], i);
            EXPECT(stored[i]->foreign_number - 1 < PLACES);
        } else {
            EXPECT(foreign_pool_of(stored[i]) == pool_of[i] && column_get(column, stored[i]) == i);
            foreign_remove(heap, g_steal_pointer(&stored[i]));
        }
        if (!one_in(30))
            continue;
        for (const Block *block; (block = foreign_any_in_pool(heap, pool));) {
            EXPECT_EQUAL(pool_of[block->start / 100], pool);
            foreign_remove(heap, g_steal_pointer(&stored[block->start / 100]));
        }
        for (i = 0; i < PLACES; i++)
            EXPECT(!stored[i] || pool_of[i] != pool);
        EXPECT(block_index_is_valid(heap->blocks) && hash_is_valid(&heap->pools));
    }
}

TEST(an_allocators_own_memory_agrees_with_marking_each_byte)
{
    bool model[PLACES + 1] = {0};

    for (unsigned step = 0; step < 2000; step++) {
        Addr start = random_below(PLACES);
        size_t length = random_bits(5) % (PLACES - start + 1);
        bool is_own = one_in(2);

        foreign_set_own_memory(start, length, is_own);
        memset(model + start, is_own, length);
        for (Addr at = 0, last; at <= PLACES; at++) {
            EXPECT_EQUAL(foreign_is_own_memory(at, &last), model[at]);
            EXPECT(last >= at && !memchr(model + at, !model[at], MIN(last, PLACES) - at + 1));
        }
    }
}

/* Fills a block with those of the next heap, and so on, and lists the innermost in order. */
static void nest(Array *leaves, Block outer, ForeignHeap *heap)
{
    Addr end = outer.start + outer.size;
    bool is_leaf = true;

    for (Addr at = outer.start + random_bits(4); heap && at + 1 < end && !one_in(4);) {
        Block inner = {at, random_below(end - at - 1),
                       .owner.site = one_in(8) ? SITE_CHUNKS : SITE};
        size_t before = array_size(leaves);

        nest(leaves, *foreign_add(heap, &inner, 0), heap->next);
        is_leaf &= array_size(leaves) == before;
        at += MAX(inner.size, 1) + random_bits(4);
    }
    if (is_leaf && outer.owner.site != SITE_CHUNKS)
        array_add(leaves, &outer);
}

static void expect_last_leaf(const Block *block, BlockTraits traits, void *leaves)
{
    const Block *leaf = array_last(leaves);
    Block found;

    EXPECT(!traits.is_collectable && leaf && leaf->start == block->start);
    EXPECT(any_block_holding(block->start + block->size / 2, &found));
    EXPECT(found.size == block->size || found.owner.site == SITE_CHUNKS);
    array_truncate(leaves, array_size(leaves) - 1);
}

TEST(only_the_innermost_of_nested_blocks_are_listed)
{
    g_autoptr(Array) leaves = NEW_ARRAY(Block);
    g_auto(Arena) arena = {0};
    Block block;

    slabs_init(16);
    for (unsigned i = 0; i < 3; i++)
        foreign_heap_create();
    for (unsigned i = 0; i < 200; i++) {
        block = (Block){.size = 1000, .owner.site = one_in(4) ? SITE_CHUNKS : SITE};
        EXPECT(allocator_allocate(&block, 0));
        nest(leaves, block, foreign_heaps);
    }
    EXPECT(!any_block_holding(block.start + block.size, &block));
    array_reverse(leaves);
    each_inner_block(&arena, expect_last_leaf, leaves);
    EXPECT_EQUAL(array_size(leaves), 0);
}
