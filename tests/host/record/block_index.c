#include "record/blocks/block_index.h"
#include "support/host.h"

enum { PLACES = 300 };

static void expect_next(const Block *block, void *cursor)
{
    EXPECT(block_index_next(cursor) == block);
}

static void expect_same(BlockIndex *index, const Block *blocks, const bool *is_in)
{
    IndexCursor cursor = block_index_start(index);

    EXPECT(block_index_is_valid(index));
    for (unsigned i = 0; i < PLACES; i++)
        EXPECT(!is_in[i] || block_index_next(&cursor) == &blocks[i]);
    EXPECT(!block_index_next(&cursor));
    cursor = block_index_start(index);
    block_index_each(index, expect_next, &cursor);
    EXPECT(!block_index_next(&cursor));
}

static void churn(Addr first, Addr spacing)
{
    BlockIndex *index = host_keep(block_index_create());
    Block blocks[PLACES];
    bool is_in[PLACES] = {0};

    for (unsigned i = 0; i < PLACES; i++)
        blocks[i] = (Block){.start = first + i * spacing};
    for (unsigned step = 0; step < 6000; step++) {
        unsigned changed = random_below(PLACES);
        bool belongs = step / 1500 % 2 ? one_in(30) : !one_in(4); /* It fills and drains. */
        int below = (int)random_below(PLACES);
        Addr address = blocks[below].start + (one_in(2) ? 0 : spacing - 1);

        if (belongs && !is_in[changed])
            block_index_add(index, &blocks[changed]);
        else if (!belongs && is_in[changed])
            block_index_remove(index, &blocks[changed]);
        is_in[changed] = belongs;
        while (below >= 0 && !is_in[below])
            below--;
        EXPECT(block_index_at_or_below(index, address) == (below < 0 ? NULL : &blocks[below]));
        if (step % 100 == 0)
            expect_same(index, blocks, is_in);
    }
}

TEST(the_block_index_agrees_with_a_list)
{
    churn(0, 1);
    churn(1000, 40);
    churn(0, 700);
    churn(5000, 1 << 20); /* All its zones compete to be remembered. */
    churn(-(Addr)PLACES * 64, 64);
}

TEST(a_damaged_block_index_is_not_valid)
{
    BlockIndex *index = host_keep(block_index_create());
    Block blocks[] = {{.start = 16}, {.start = 32}, {.start = 1 << 20}};

    for (unsigned i = 0; i < COUNT_OF(blocks); i++)
        block_index_add(index, &blocks[i]);
    EXPECT_NOTICED(block_index_is_valid(index), blocks[0].start, 48);
    EXPECT_NOTICED(block_index_is_valid(index), blocks[2].start, 1 << 21);
}
