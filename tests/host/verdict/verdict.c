/* What tells a cause from the heap of a healthy program, on pretend runs with a pretend clock. */
#include "core/verdict/verdict.h"
#include "core/answers/why.h"
#include "record/heap/recording.h"
#include "record/resources/mapped.h"
#include "support/graphs.h"
#include "support/heap.h"

enum { KEPT = 1, PASSING, SIZE = 1000, MANY = 2000 };

static Addr kept[MANY];
static unsigned kept_count;

/* Each request frees so many blocks of its own, and maybe keeps one. */
static void serve(unsigned requests, unsigned milliseconds, unsigned passing, bool keeps)
{
    ULong start = recording.clock.milliseconds;

    for (unsigned i = 1; i <= requests; i++) {
        for (unsigned block = 0; block < passing; block++)
            heap_free(heap_malloc(10, numbered_stack(PASSING)), CONTEXT_UNKNOWN);
        if (keeps)
            kept[kept_count++] = heap_malloc(SIZE, numbered_stack(KEPT));
        recording.clock.milliseconds = start + (ULong)milliseconds * i / requests;
        recording_tick();
    }
}

static void tidy_up(void)
{
    while (kept_count)
        heap_free(kept[--kept_count], CONTEXT_UNKNOWN);
}

static const char *verdict_on(Profile profile, const Graph *graph)
{
    Verdict verdict = verdict_find(&profile, graph);
    const char *text = PRINTED(verdict_print, &verdict);

    verdict_destroy(&verdict);
    profile_destroy(&profile);
    return text;
}

#define EXPECT_VERDICT(pattern)                                                                    \
    EXPECT_LIKE(verdict_on(recording_profile(PART_SUMMARY), NULL), pattern)
#define PILE "Finding 1: 2,000,000 B in 2,000 blocks piled up, from f1 (a.c:1)\n"

TEST(a_cache_is_a_finding_only_until_the_work_goes_on_without_it)
{
    heap_start();
    serve(MANY, 500, 1, true);
    EXPECT_VERDICT(PILE "*cannot tell a leak from a cache*--why=3.\n");
    serve(10, 1000, 1, false);
    EXPECT_VERDICT(PILE "*");
    serve(3 * MANY, 1500, 1, false);
    EXPECT_VERDICT("No finding*");
}

TEST(what_is_loaded_before_a_long_rest_is_no_finding)
{
    heap_start();
    serve(MANY, 500, 1, true);
    recording.clock.milliseconds += 6000;
    EXPECT_VERDICT("No finding*");
}

TEST(a_slow_leak_shows_beside_a_larger_table)
{
    heap_start();
    for (unsigned i = 0; i < 10 * MANY; i++)
        heap_malloc(SIZE, numbered_stack(9));
    serve(100, 3600 * 1000, 1, true);
    EXPECT_VERDICT("Finding 1: 100,000 B in 100 blocks piled up, from f1 (a.c:1)\n"
                   "    Called by main*\n    Still growing, by 100,000 B/hour.\nTo see what*");
}

TEST(a_leak_that_is_freed_as_the_program_ends_is_found_at_the_peak)
{
    heap_start();
    serve(MANY, 2000, 5, true);
    tidy_up();
    EXPECT_VERDICT(PILE "*That was at the peak.*--why-at=peak.\n");
    serve(MANY, 2000, 5, false);
    EXPECT_VERDICT("No finding*");
}

TEST(what_a_program_only_builds_and_frees_is_no_finding)
{
    heap_start();
    serve(MANY, 2000, 0, true);
    tidy_up();
    EXPECT_VERDICT("No finding*");
}

TEST(plug_ins_are_no_pile_of_mappings)
{
    enum { MIB = 1 << 20 };
    ContextId loads = STACK_UNDER(numbered_stack(1), "mmap in /lib/ld-linux.so.3",
                                  "map_object in /lib/ld-linux.so.3", "dlopen in /lib/libc.so.6");

    heap_start();
    recording.probes.resources = 1 << RESOURCE_FILES;
    for (Addr i = 1; i <= 20; i++)
        mapped_add(i * MIB, MIB, loads, (MappingTraits){.is_of_file = true});
    EXPECT_VERDICT("No finding*");
    for (Addr i = 21; i <= 30; i++)
        mapped_add(i * MIB, MIB, numbered_stack(2), (MappingTraits){.is_of_file = true});
    EXPECT_VERDICT("Finding 1: 10,485,760 B in 10 mappings of files piled up, from f2 (a.c:2)\n*");
}

static const char *verdict_on_losing(Long times, Long bytes_through)
{
    Profile profile = recording_profile(PART_SUMMARY);

    profile.measures[MEASURE_FIRST_KIND + LEAK_DEFINITE] = USAGE({numbered_stack(1), times, times});
    profile.measures[MEASURE_FIRST_KIND + LEAK_INDIRECT] =
        USAGE({numbered_stack(2), bytes_through, 500});
    profile.lost_through = USAGE({numbered_stack(1), bytes_through, 500});
    profile_sum_leaks(&profile);
    return verdict_on(profile, NULL);
}

TEST(a_loss_is_a_finding_if_it_recurs_or_is_large)
{
    heap_start();
    EXPECT_LIKE(verdict_on_losing(9, 5000), "No finding*5,009 B in 509 blocks.\n");
    EXPECT_LIKE(verdict_on_losing(10, 1000), "No finding*");
    EXPECT_LIKE(verdict_on_losing(10, 5000), "Finding 1: 5,010 B in 510 blocks lost, from f1*");
    EXPECT_LIKE(verdict_on_losing(1, 1 << 20), "Finding 1: 1,048,577 B in 501 blocks lost*");
}

TEST(a_chain_that_two_findings_share_is_told_once)
{
    enum { BYTES = 1 << 20 };
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("3>1 4>2>3 1 2 g>0");

    heap_start();
    for (unsigned step = 1; step <= 4; step++) {
        recording.clock.milliseconds = 10 * step;
        for (unsigned line = 1; line <= 2; line++) {
            if (step > 1)
                heap_free(kept[line], CONTEXT_UNKNOWN);
            kept[line] = heap_malloc(step * BYTES / line, numbered_stack(line));
        }
        recording_tick();
    }
    EXPECT_LIKE(verdict_on(recording_profile(PART_SUMMARY), sketch_build(&sketch, &arena)),
                "Finding 1: *f1*Held by table (global) -> a block from f3 (a.c:3) -> a block from "
                "f4 (a.c:4)\nFinding 2: *f2*Held by table (global), as above\nThis run*filling.\n"
                "To see who stored it*--track=all.\n");
}

TEST(why_refers_to_the_links_that_it_has_shown)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("3>1 4>2 5>3>4 1/64 2/32 g>0");

    EXPECT_LIKE(
        PRINTED(why_print, sketch_build(&sketch, &arena), &(Question){ABOUT_LINES, .count = 2}),
        "64 B*\n32 B*held by\n  table (global)\n"
        "  -> (2 links, as above for the blocks from f1 (a.c:1))\n"
        "  -> 16 B from f5 (a.c:5), at +8\n\n");
}
