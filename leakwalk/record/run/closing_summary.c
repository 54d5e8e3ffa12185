#include "record/run/closing_summary.h"

#include "core/answers/idle_text.h"
#include "core/answers/inspection.h"
#include "core/blame/interpreters.h"
#include "core/model/run_limits.h"
#include "core/options/options.h"
#include "core/verdict/summary.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/leak_checks.h"
#include "record/run/state.h"
#include "record/stacks/context_tree.h"
#include "record/track/use/use_recorder.h"

/* Chains are found for spare lines too, since destructors may yet read the first ones. */
enum { IDLE_LINES_SHOWN = 3, SPARE_IDLE_LINES = 5, TYPES_SHOWN = 5 };

Verdict live_verdict(Profile *profile, const Graph *graph)
{
    if (graph)
        leak_checks_add_kinds(graph, profile);
    if (use_is_recorded)
        profile->use = use_recorder_profile();
    profile->holder_notes = recording.holder_notes;
    return verdict_find(profile, graph);
}

static void list_types(const Graph *graph, void *out)
{
    types_print(out, graph, TYPES_SHOWN);
}

/* An interpreter's lines say little of the script that it runs, and its objects' types say more. */
static void describe_interpreter(Output *out, const char *moment)
{
    if (options.is_quiet || run_state.recorder->reports_in_xml || !interpreter_is_present())
        return;
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    const char *name = interpreter_of_usage(live);

    array_delete(live);
    if (!name)
        return;
    print(out,
          "\nThe lines that allocate are %s's own, and not those of the script that it runs.\n",
          name);
    if (run_state.recorder->process->has_python && options.leak_check != LEAK_CHECK_NO) {
        print(out, "Its objects %s, by type:\n", moment);
        walk_heap(walk_log(), walk_options_for_blocks(), list_types, out);
    }
}

/* A line is shown if it holds a hundredth of the peak. */
static IdleAnswer rank_idle_lines(unsigned most)
{
    UseProfile use = use_recorder_profile();
    IdleAnswer answer =
        idle_in_run(&use, (IdleQuestion){most, .most_chains = 1,
                                         .least_bytes = (Long)heap_ledger.peak.heap / 100});

    use_profile_destroy(&use);
    return answer;
}

static void find_idle_chains(const Graph *graph, void *answer)
{
    idle_find_chains(answer, graph);
}

void closing_prepare_sections(const char *moment)
{
    buffer_destroy(&run_state.summary.interpreter_report);
    run_state.summary.interpreter_report = buffer_start();
    describe_interpreter(&run_state.summary.interpreter_report.out, moment);
    if (!use_is_recorded)
        return;
    use_recorder_stop_clock();
    if (!options.is_quiet && walks_are_wanted()) {
        run_state.summary.idle_at_exit = rank_idle_lines(IDLE_LINES_SHOWN + SPARE_IDLE_LINES);
        walk_heap(walk_log(), walk_options(), find_idle_chains, &run_state.summary.idle_at_exit);
    }
}

void closing_take_profile(void)
{
    if (!options.is_quiet)
        run_state.summary.last = recording_shown_profile(PART_SUMMARY);
}

/* The lines are ranked again, since a block that a destructor reads is not one that is never read.
 */
static void print_idle_lines(Output *out)
{
    IdleAnswer answer = rank_idle_lines(IDLE_LINES_SHOWN);

    idle_share_chains(&answer, &run_state.summary.idle_at_exit);
    print(out, "\n");
    idle_print(out, &answer, recording.run.time_unit);
    print(out, "\n");
}

static void print_summary(Output *out, Profile *profile, const Graph *graph)
{
    Verdict verdict = live_verdict(profile, graph);

    run_state.summary.has_findings = array_size(verdict.findings);
    summary_print(out, profile, &verdict,
                  contexts_overflowed() ? "Raise --max-contexts."
                                        : run_state.recorder->cure_for_cut_stacks);
    run_print_limits(out, &profile->run, "");
    if (use_is_recorded)
        print_idle_lines(out);
    verdict_destroy(&verdict);
    profile_destroy(profile);
}

void closing_print(const Graph *graph, const char *failure)
{
    Output *out = platform_log();

    run_state.summary.last.walk.failure = failure;
    if (run_state.summary.last.measures[MEASURE_LIVE])
        print_summary(out, &run_state.summary.last, graph);
    if (run_state.recorder->add_to_summary)
        run_state.recorder->add_to_summary(out);
    view_report_unmatched_rules();
    if (array_size(run_state.summary.interpreter_report.bytes))
        print(out, "%s\n", buffer_text(&run_state.summary.interpreter_report));
}
