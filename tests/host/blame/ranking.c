/* Rankings, trends, and their listings. */
#include "core/answers/listing.h"
#include "core/answers/trend_listing.h"
#include "core/blame/trends.h"
#include "core/verdict/summary.h"
#include "support/code.h"

TEST(a_ranking_sums_each_line_and_puts_the_largest_first)
{
    g_autoptr(Array) usage = NEW_ARRAY(Share);

    for (unsigned i = 0; i < 200; i++)
        usage_add(usage, random_stack(), (Long)random_below(20) - 8, 1);
    g_autoptr(Array) ranks = ranking_of(usage);
    Long blocks = 0;

    for (size_t r = 0; r < array_size(ranks); r++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, r);
        const Call *call = context_call(rank->largest.context);
        Long bytes = 0;

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);

            bytes += context_call(share->context) == call ? share->bytes : 0;
            EXPECT(context_call(share->context) != call || share->bytes <= rank->largest.bytes);
        }
        EXPECT_EQUAL(rank->bytes, bytes);
        EXPECT(r == 0 || rank[-1].bytes >= rank->bytes);
        blocks += rank->blocks;
    }
    EXPECT_EQUAL(blocks, array_size(usage));
}

TEST(a_listing_shows_shares_or_growth)
{
    g_autoptr(Array) usage = USAGE({numbered_stack(2), 1000, -1}, {numbered_stack(1), 1000, 2},
                                   {numbered_stack(3), 0, 1});

    EXPECT_TEXT(PRINTED(list_sites, usage, (ListStyle){.most = 1, .callers = 3}),
                "         1,000 B (50.0%) in 2 blocks from f1 (a.c:1)\n"
                "                 by main (main.c:1)\n");
    EXPECT_LIKE(PRINTED(list_sites, usage, (ListStyle){.most = 9, .as_growth = true}),
                "        +1,000 B in +2 blocks from f1 (a.c:1)\n"
                "        +1,000 B in -1 block* from f2 (a.c:2)\n");
    EXPECT_LIKE(PRINTED(list_stack, view_whole(STACK_UNDER(CONTEXT_CUT, "f", "g"), 0)),
                "   at 0x*: f (in /bin/program)\n   by 0x*: g (in /bin/program)\n   (stack cut*");
}

enum { SLOW_LEAK, FAST_LEAK, NOISY_LEAK, TINY_LEAK, LEVELS_OFF, SAWTOOTH, FREED_LATE, SHAPES };

static Long bytes_at(unsigned shape, Long step)
{
    const Long bytes[SHAPES] = {
        [SLOW_LEAK] = 1000 * step,
        [FAST_LEAK] = 90000 * step,
        [NOISY_LEAK] = 10000 * step + step % 2 * 50000,
        [TINY_LEAK] = 50000 + 10 * step,
        [LEVELS_OFF] = 10000 * MIN(step, 14) + step,
        [SAWTOOTH] = 10000 * (step % 8),
        [FREED_LATE] = step < HISTORY_MOST_SAMPLES - 1 ? 10000 * step : 5000,
    };

    return bytes[shape];
}

TEST(only_lines_that_rise_steadily_are_trends)
{
    enum { SECONDS_APART = 100 };
    History history = {0};

    for (; history.count < HISTORY_MOST_SAMPLES; history.count++) {
        UsagePacker packer = usage_packer(false);

        if (history.count < 8)
            EXPECT_TEXT(PRINTED(list_trends, &history, 9), "");
        for (unsigned shape = 0; shape < SHAPES; shape++)
            usage_pack(&packer, (Share){numbered_stack(shape), bytes_at(shape, history.count), 0});
        history.samples[history.count] =
            (Sample){history.count * SECONDS_APART * 1000, usage_packed(&packer, NULL),
                     .work = history.count};
        history.work = history.count;
    }
    EXPECT_TEXT(PRINTED(list_trends, &history, 9), "Growing steadily:\n"
                                                   "           900 B/s from f1 (a.c:1)\n"
                                                   "           100 B/s from f2 (a.c:2)\n"
                                                   "        36,000 B/hour from f0 (a.c:0)\n");
    while (history.count)
        platform_release(history.samples[--history.count].usage);
}

TEST(the_summary_says_how_much_of_the_peak_has_cut_stacks)
{
    Profile profile = {0};

    profile.measures[MEASURE_LIVE] = USAGE({numbered_stack(1), 1, 1});
    profile.measures[MEASURE_PEAK] =
        USAGE({numbered_stack(1), 3000, 2}, {STACK_UNDER(CONTEXT_CUT, "f"), 1000, 1});
    EXPECT_LIKE(PRINTED(summary_print, &profile, &(Verdict){0}, "Cure."),
                "\nAt the end:  1 B in 1 block\nAt the peak: 4,000 B in 3 blocks\n*(75.0%)*(25.0%)*"
                "Stacks are cut short for 25.0% of the peak's bytes. Cure.\n");
    profile_destroy(&profile);
}
