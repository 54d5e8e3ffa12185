/* What tells a cause from the heap of a healthy program, on pretend runs with a pretend clock. */
#include "core/verdict/verdict.h"
#include "core/answers/why.h"
#include "core/verdict/short_names.h"
#include "record/heap/recording.h"
#include "record/resources/mapped.h"
#include "support/graphs.h"
#include "support/heap.h"
#include "support/host.h"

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
#define PILE "Finding 1: 2 MB in 2,000 blocks piled up, from f1 (a.c:1)\n"

#define FACT "*shows only that finding 1 grew until the work ended*"

TEST(a_cache_is_a_finding_only_until_the_work_goes_on_without_it)
{
    heap_start();
    recording.has_exited = true;
    serve(MANY, 500, 0, true);
    EXPECT_VERDICT(PILE FACT "--why=3.\n");
    serve(10, 1000, 1, false);
    EXPECT_VERDICT(PILE "*");
    serve(MANY, 1500, 1, false);
    EXPECT_VERDICT("No finding*would have shown a steady leak of 64 KB in all.\n");
}

TEST(the_clock_changes_only_the_rate)
{
    heap_start();
    serve(MANY, 0, 5, true);
    EXPECT_VERDICT(PILE "    Called by main*\n    Still growing, under steady work.\nTo see*");
    recording.clock.milliseconds += 3600 * 1000;
    EXPECT_VERDICT(PILE "    Called by main*\n    Still growing, under steady work.\nTo see*");
}

TEST(a_slow_leak_shows_beside_a_larger_table)
{
    heap_start();
    for (unsigned i = 0; i < MANY; i++)
        heap_malloc(10 * SIZE, numbered_stack(9));
    serve(100, 3600 * 1000, 100, true);
    EXPECT_VERDICT("Finding 1: 100 KB in 100 blocks piled up, from f1 (a.c:1)\n"
                   "    Called by main*\n    Still growing, by 100 KB/hour, under steady work.\n"
                   "To see what*");
}

TEST(work_that_keeps_meeting_new_stacks_is_not_steady)
{
    heap_start();
    for (unsigned phase = 0; phase < 100; phase++) {
        heap_free(heap_malloc(1, numbered_stack(10 + phase)), CONTEXT_UNKNOWN);
        serve(MANY / 100, 100, 5, true);
    }
    EXPECT_VERDICT(PILE "    Called by main (*)\nThis run shows only*");
}

TEST(a_leak_that_is_freed_as_the_program_ends_is_found_at_the_peak)
{
    heap_start();
    serve(MANY, 2000, 5, true);
    tidy_up();
    EXPECT_VERDICT(PILE "*It kept growing*That was at their peak.*with --why=3 --why-at=peak.\n");
    recording.run.options = "--why=1";
    EXPECT_VERDICT(PILE "*run it with --why-at=peak.\n");
    recording.run.options = "--why=1 --why-at=peak";
    EXPECT_VERDICT(PILE "*freed only near the end.\n");
    serve(MANY, 2000, 5, false);
    EXPECT_VERDICT("No finding*");
}

TEST(what_a_program_only_builds_and_frees_is_a_plain_fact)
{
    heap_start();
    serve(MANY, 2000, 0, true);
    tidy_up();
    recording.has_exited = true;
    EXPECT_VERDICT(PILE FACT);
}

TEST(steady_growth_is_evidence_only_if_the_program_kept_waiting_for_events)
{
    heap_start();
    recording.has_exited = true;
    for (unsigned i = 0; i < 100; i++)
        waits_note(&recording.waits, heap_ledger.births);
    serve(MANY, 0, 5, true);
    EXPECT_VERDICT(PILE "*It grew steadily, until the work ended.\n" FACT);
    waits_note(&recording.waits, heap_ledger.births);
    EXPECT_VERDICT(PILE "*Still growing, under steady work.\nTo see*");
}

TEST(a_small_leak_shows_after_a_start_up_that_is_most_of_the_work)
{
    heap_start();
    for (unsigned phase = 0; phase < 200; phase++) {
        heap_free(heap_malloc(1, numbered_stack(10 + phase)), CONTEXT_UNKNOWN);
        serve(100, 0, 1, false);
    }
    serve(150, 0, 50, true);
    EXPECT_VERDICT("Finding 1: 150 KB in 150 blocks piled up*It grew steadily, until*");
}

/* It meets a new stack in each phase, and leaves 4 MB at a line of its own. */
static void start_up(void)
{
    for (unsigned phase = 0; phase < 200; phase++) {
        heap_malloc(20 * SIZE, STACK_UNDER(numbered_stack(10 + phase), "load@a.c:7"));
        serve(100, 0, 1, false);
    }
}

TEST(a_leak_in_the_last_of_the_work_outranks_what_a_start_up_has_left)
{
    heap_start();
    recording.has_exited = true;
    start_up();
    serve(500, 0, 5, true);
    EXPECT_VERDICT("Finding 1: 500 KB in 500 blocks piled up, from f1*Finding 2: 4 MB*from load*");
}

TEST(a_pile_that_grew_to_the_very_end_outranks_a_larger_one_that_stopped)
{
    heap_start();
    recording.has_exited = true;
    start_up();
    for (unsigned phase = 0; phase < 100; phase++) {
        heap_free(heap_malloc(1, numbered_stack(300 + phase)), CONTEXT_UNKNOWN);
        serve(phase < 90 ? 10 : 0, 0, 3, false);
        serve(phase < 90 ? 0 : 50, 0, 0, true);
    }
    EXPECT_VERDICT("Finding 1: 500 KB in 500 blocks piled up, from f1*Finding 2: 4 MB*from load*");
}

TEST(mappings_that_come_and_go_between_two_samples_are_a_pile)
{
    enum { MIB = 1 << 20 };

    heap_start();
    recording.probes.resources = 1 << RESOURCE_ANONYMOUS;
    serve(10 * MANY, 0, 1, false);
    for (Addr i = 1; i <= 20; i++)
        mapped_add(i * MIB, MIB, STACK_UNDER(numbered_stack(3), "mmap in /lib/libc.so.6"),
                   (MappingTraits){0});
    mapped_remove(MIB, 20 * MIB);
    EXPECT_VERDICT("Finding 1: 21 MB in 20 mappings of anonymous memory piled up, from f3*");
}

TEST(what_a_service_gained_only_while_it_met_new_stacks_is_no_finding)
{
    heap_start();
    start_up();
    EXPECT_VERDICT("Finding 1: 4 MB in 200 blocks piled up, from load*");
    serve(500, 0, 5, false);
    EXPECT_VERDICT("No finding*");
}

TEST(a_pile_leaves_out_what_other_callers_of_its_line_had_before)
{
    heap_start();
    recording.has_exited = true;
    start_up();
    for (unsigned i = 0; i < 100; i++) {
        heap_malloc(20 * SIZE, STACK_UNDER(numbered_stack(KEPT), "load@a.c:7"));
        serve(1, 0, 100, false);
    }
    EXPECT_VERDICT("Finding 1: 2 MB in 100 blocks piled up, from f1*Allocated in load*");
}

static void resize_table(size_t size, unsigned requests_after)
{
    if (kept[0])
        heap_free(kept[0], CONTEXT_UNKNOWN);
    kept[0] = heap_malloc(size, numbered_stack(KEPT));
    serve(requests_after, 0, 1, false);
}

TEST(an_array_that_doubles_is_a_pile_long_after_it_last_did)
{
    heap_start();
    serve(100, 0, 1, false);
    for (unsigned size = 100; size < 3200; size *= 2)
        resize_table(size * SIZE, size);
    resize_table(3200 * SIZE, 2400);
    EXPECT_VERDICT("Finding 1: 3.2 MB in 1 block piled up*");
}

TEST(a_table_that_was_loaded_in_quick_steps_and_then_left_is_no_pile)
{
    heap_start();
    serve(MANY, 0, 1, false);
    for (unsigned step = 1; step <= 5; step++)
        resize_table(step * 200 * SIZE, 100);
    serve(1400, 0, 1, false);
    EXPECT_VERDICT("No finding*");
}

TEST(one_spike_of_garbage_does_not_hide_a_leak)
{
    heap_start();
    serve(MANY * 2 / 3, 0, 5, true);
    heap_free(heap_malloc(MANY * SIZE, numbered_stack(KEPT)), CONTEXT_UNKNOWN);
    serve(MANY - MANY * 2 / 3, 0, 5, true);
    EXPECT_VERDICT(PILE "*Still growing*");
}

TEST(a_few_large_blocks_of_one_stack_are_a_pile)
{
    heap_start();
    serve(200, 0, 1, false);
    for (unsigned i = 0; i < 5; i++)
        heap_malloc(1000 * SIZE, numbered_stack(KEPT));
    EXPECT_VERDICT("Finding 1: 5 MB in 5 blocks piled up*");
}

TEST(a_small_leak_that_begins_late_in_steady_work_is_a_fact)
{
    heap_start();
    serve(10 * MANY, 0, 5, false);
    serve(100, 0, 50, true);
    EXPECT_VERDICT("Finding 1: 100 KB in 100 blocks piled up, from f1 (a.c:1)\n" FACT);
}

TEST(a_leak_that_is_freed_below_an_earlier_peak_is_found_at_its_own)
{
    heap_start();
    heap_free(heap_malloc(100 * MANY * SIZE, numbered_stack(9)), CONTEXT_UNKNOWN);
    serve(MANY, 2000, 5, true);
    tidy_up();
    EXPECT_VERDICT(
        "Finding 1: * MB in 1,9?? blocks piled up, from f1 (a.c:1)\n*That was at their peak.*");
}

TEST(a_cache_that_churns_is_never_said_to_grow)
{
    heap_start();
    for (unsigned step = 1; step <= 100 * MANY; step++) {
        Addr *slot = &kept[step < MANY ? step : random_below(MANY)];

        if (*slot)
            heap_free(*slot, CONTEXT_UNKNOWN);
        *slot = heap_malloc(1 + random_below(8 * SIZE), numbered_stack(KEPT));
        recording_tick();
        if (step % (20 * MANY) == 0)
            EXPECT_VERDICT("No finding*");
    }
}

TEST(a_cache_that_has_nearly_filled_is_no_finding_however_its_bytes_wander)
{
    heap_start();
    for (unsigned step = 1; step <= 10 * MANY; step++) {
        Addr *slot = &kept[random_below(MANY)];

        if (*slot)
            heap_free(*slot, CONTEXT_UNKNOWN);
        *slot = heap_malloc(1 + random_below(8 * SIZE), numbered_stack(KEPT));
        recording_tick();
        if (step >= 5 * MANY && step % 500 == 0)
            EXPECT_VERDICT("No finding*");
    }
}

TEST(a_caller_that_replaces_anothers_entries_does_not_grow)
{
    ContextId callers[] = {STACK("put@a.c:5", "warm_up@a.c:6"), STACK("put@a.c:5", "serve@a.c:7")};

    heap_start();
    for (unsigned step = 0; step < 4 * MANY; step++) {
        if (kept[step % MANY])
            heap_free(kept[step % MANY], CONTEXT_UNKNOWN);
        kept[step % MANY] = heap_malloc(SIZE, callers[step >= 3 * MANY]);
        recording_tick();
    }
    EXPECT_VERDICT("No finding*");
}

TEST(a_leak_that_is_spread_over_many_lines_is_summed)
{
    heap_start();
    for (unsigned i = 0; i < MANY; i++) {
        heap_malloc(100, numbered_stack(10 + i % 20));
        serve(1, 0, 5, false);
    }
    EXPECT_VERDICT("Finding 1: 200 KB in 2,000 blocks piled up, from f* and 19 other lines\n*");
}

TEST(with_sampling_no_finding_says_what_could_have_shown)
{
    heap_start();
    recording.run.sample_bytes = 512 << 10;
    serve(MANY, 2000, 5, true);
    EXPECT_VERDICT("No finding*a steady leak of 8.4 MB in all, and no smaller one*");
}

TEST(what_was_in_memory_before_an_attach_is_not_unexplained)
{
    for (int is_attached = 0; is_attached <= 1; is_attached++) {
        Profile profile = {.run.is_attached = is_attached, .readings = NEW_ARRAY(ProcessReading)};

        array_add(profile.readings, &(ProcessReading){.resident.bytes = 500000000});
        array_add(profile.readings, &(ProcessReading){.resident.bytes = 501000000});
        EXPECT_LIKE(verdict_on(profile, NULL),
                    is_attached ? "No finding*" : "*unexplained: 501 MB*");
    }
}

TEST(plug_ins_are_no_pile_of_mappings)
{
    enum { MIB = 1 << 20 };
    ContextId loads = STACK_UNDER(numbered_stack(1), "mmap in /lib/ld-linux.so.3",
                                  "map_object in /lib/ld-linux.so.3", "dlopen in /lib/libc.so.6");

    heap_start();
    recording.has_exited = true;
    recording.probes.resources = 1 << RESOURCE_FILES;
    recording_tick();
    for (Addr i = 1; i <= 20; i++)
        mapped_add(i * MIB, MIB, loads, (MappingTraits){.is_of_file = true});
    EXPECT_VERDICT("No finding*");
    for (Addr i = 21; i <= 30; i++)
        mapped_add(i * MIB, MIB, numbered_stack(2), (MappingTraits){.is_of_file = true});
    EXPECT_VERDICT("Finding 1: 10.5 MB in 10 mappings of files piled up, from f2 (a.c:2)\n*");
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

TEST(any_loss_is_a_finding_with_all_that_it_leads_to)
{
    heap_start();
    EXPECT_LIKE(verdict_on_losing(1, 500), "Finding 1: 501 B in 501 blocks lost, from f1*");
}

TEST(small_losses_are_summed_and_suppressed_ones_left_out)
{
    heap_start();
    Profile profile = recording_profile(PART_SUMMARY);
    Array *lost = profile.measures[MEASURE_FIRST_KIND + LEAK_DEFINITE] = NEW_ARRAY(Share);

    for (unsigned line = 1; line <= 9; line++)
        usage_add(lost, numbered_stack(line), line, 1);
    profile.suppressed = USAGE({numbered_stack(8), 8, 1});
    EXPECT_LIKE(verdict_on(profile, NULL),
                "Finding 1: 9 B in 1 block lost, from f9*Finding 2: 7 B*Finding 3: 6 B*"
                "Finding 4: 15 B in 5 blocks lost, from f5 (a.c:5) and 4 other lines\nTo see*");
}

TEST(a_chain_that_two_findings_share_is_told_once)
{
    enum { BYTES = 1 << 20 };
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("3>1 4>2>3 1/4194304 2/2097152 g>0");

    heap_start();
    recording_tick();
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

TEST(amounts_in_prose_are_rounded)
{
    EXPECT_TEXT(text_rounded(999), "999 B");
    EXPECT_TEXT(text_rounded(1049), "1 KB");
    EXPECT_TEXT(text_rounded(13450000), "13.5 MB");
    EXPECT_TEXT(text_rounded(999949), "999.9 KB");
    EXPECT_TEXT(text_rounded(999950), "1 MB");
    EXPECT_TEXT(text_rounded(INT64_MAX), "9.2 EB");
}

TEST(long_names_and_paths_are_shortened)
{
    static const char *const lines[][2] = {
        {"a<b<c>, d>::f[abi:cxx11](e<g>) <- h -> i<j>", "a<>::f(e<>) <- h -> i<>"},
        {"f(unsigned long, unsigned long, void (*)(int), char) (a.c:1)", "f(...) (a.c:1)"},
        {"a::operator<(a) <- operator<<(b) <- c<d>", "a::operator<(a) <- operator<<(b) <- c<>"},
        {"<a::B<c> as d::E>::f (a.rs:1)", "<a::B<> as d::E>::f (a.rs:1)"},
        {"f (in /lib/a.so) <- a.so+0x10 (in /lib/a.so)", "f (in a.so) <- a.so+0x10"},
        {"cut<short\nf(g (in /", "cut<short\nf(g (in /"},
    };

    for (unsigned i = 0; i < COUNT_OF(lines); i++)
        EXPECT_TEXT(PRINTED(print_with_short_names, lines[i][0]), lines[i][1]);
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
