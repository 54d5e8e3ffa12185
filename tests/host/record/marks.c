#include "record/heap/marks.h"
#include "record/blocks/allocator.h"
#include "record/heap/epochs.h"
#include "record/ledger/usage.h"
#include "support/code.h"
#include "support/heap.h"

enum { NAMES = 5, STACKS = 8, HELD = 30 };

static void expect_growth(const Mark *mark, const Array *then)
{
    g_autoptr(Array) now = usage_measure(&heap_ledger, MEASURE_LIVE);
    g_autoptr(Array) growth = mark_growth(mark);

    for (unsigned i = 0; i < STACKS; i++) {
        ContextId context = numbered_stack(i);
        Share grown = usage_share(growth, context);

        EXPECT_EQUAL(grown.bytes,
                     usage_share(now, context).bytes - usage_share(then, context).bytes);
        EXPECT_EQUAL(grown.blocks,
                     usage_share(now, context).blocks - usage_share(then, context).blocks);
    }
}

TEST(growth_since_a_mark_agrees_with_a_copy_of_its_usage)
{
    static Array *copies[NAMES];
    unsigned marked_at[NAMES];
    unsigned born_at[HELD];
    Addr held[HELD] = {0};
    Block block;

    heap_start();
    EXPECT(!mark_find(NULL));
    for (unsigned step = 0; step < 2000; step++) {
        unsigned i = random_below(HELD);
        unsigned name = random_below(NAMES);
        const Mark *mark = mark_find(text_brief("%u", name));

        EXPECT_EQUAL(!mark, !copies[name]);
        if (mark)
            expect_growth(mark, copies[name]);
        if (mark && allocator_find(held[i], &block))
            EXPECT_EQUAL(epoch_of(&block) >= mark->epoch, born_at[i] > marked_at[name]);
        if (one_in(5)) {
            EXPECT(mark_set(text_brief("%u", name)));
            EXPECT(mark_find(NULL) == mark_find(text_brief("%u", name)));
            array_delete(copies[name]);
            copies[name] = usage_measure(&heap_ledger, MEASURE_LIVE);
            marked_at[name] = step;
        } else if (held[i]) {
            heap_free(held[i], CONTEXT_UNKNOWN);
            held[i] = 0;
        } else {
            held[i] = heap_malloc(random_bits(15), numbered_stack(random_below(STACKS)));
            born_at[i] = step;
        }
    }
}

TEST(with_too_many_marks_an_old_name_can_still_be_set)
{
    heap_start();
    for (unsigned i = 0; i < MOST_MARKS; i++)
        EXPECT(mark_set(text_brief("%u", i)));
    EXPECT(!mark_set("another") && !mark_find("another") && mark_set("7"));
}
