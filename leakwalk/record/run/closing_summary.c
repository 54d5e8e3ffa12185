#include "record/run/closing_summary.h"

#include "core/answers/idle_text.h"
#include "core/answers/inspection.h"
#include "core/blame/interpreters.h"
#include "core/blame/thresholds.h"
#include "core/model/run_limits.h"
#include "core/options/command_line.h"
#include "core/options/options.h"
#include "core/options/styles.h"
#include "core/verdict/finding_text.h"
#include "core/verdict/summary.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/leak_checks.h"
#include "record/run/side_notes.h"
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
    side_notes_collect();
    profile->holder_notes = recording.holder_notes;
    return verdict_find(profile, graph);
}

static void list_types(const Graph *graph, void *out)
{
    types_print(out, graph, TYPES_SHOWN);
}

static bool walk_for_types(Output *out, void *unused)
{
    (void)unused;
    return !walk_heap(walk_log(), walk_options_for_blocks(), list_types, out);
}

/* One line of a script makes objects of many types, and an interpreter's own lines say nothing. */
static void describe_interpreter(Output *out, const char *moment)
{
    if (options.is_quiet || run_state.recorder->reports_in_xml || !interpreter_is_present())
        return;
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    const char *name = interpreter_of_usage(live);

    array_delete(live);
    if (!name)
        return;
    bool shows_script = interpreter_shows_script();

    if (!shows_script)
        print(out,
              "\nThe lines that allocate are %s's own, and not those of the script that it runs.\n",
              name);
    if (run_state.recorder->process->has_python && options.leak_check != LEAK_CHECK_NO) {
        print(out, "%s objects %s, by type:\n", shows_script ? "\nPython's" : "Its", moment);
        if (!(run_state.summary.listing_types = walk_aside(walk_for_types, NULL)))
            walk_for_types(out, NULL);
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

void closing_use_graph(const Graph *graph, void *unused)
{
    (void)unused;
    if (!run_state.summary.wants_graph)
        return;
    run_state.summary.wants_graph = false;
    idle_find_chains(&run_state.summary.idle_at_exit, graph);
}

void closing_complete_sections(void)
{
    if (run_state.summary.wants_graph)
        walk_heap(walk_log(), walk_options(), closing_use_graph, NULL);
    run_state.summary.wants_graph = false;
}

void closing_prepare_sections(const char *moment)
{
    walk_finish_aside(&run_state.summary.listing_types, NULL);
    buffer_destroy(&run_state.summary.interpreter_report);
    run_state.summary.interpreter_report = buffer_start();
    describe_interpreter(&run_state.summary.interpreter_report.out, moment);
    if (!use_is_recorded)
        return;
    use_recorder_stop_clock();
    if (!options.is_quiet && options_want_walks()) {
        run_state.summary.idle_at_exit = rank_idle_lines(IDLE_LINES_SHOWN + SPARE_IDLE_LINES);
        run_state.summary.wants_graph = true;
    }
}

void closing_take_profile(void)
{
    if (!options.is_quiet)
        run_state.summary.last = recording_shown_profile(PART_SUMMARY);
}

/* The lines are ranked again, since a block that a destructor reads is not one that is never read.
 */
static void print_idle_lines(Output *out, const Verdict *verdict)
{
    IdleAnswer answer = rank_idle_lines(IDLE_LINES_SHOWN);
    Buffer text = buffer_start();

    answer.question.is_brief = true;
    idle_share_chains(&answer, &run_state.summary.idle_at_exit);
    idle_print(&text.out, &answer, recording.run.time_unit);
    print(out, "%s", array_size(text.bytes) ? "\n" : "");
    verdict_print_names(out, verdict, buffer_text(&text));
    buffer_destroy(&text);
}

/* Whoever has asked for loss records gets them whole. */
static void note_told_clues(const Array *findings)
{
    Array **told = &run_state.leaks.book.told_clues;

    for (size_t i = 0; !option_was_given("--leak-check") && i < array_size(findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        *told = *told ?: NEW_ARRAY(Clue);
        for (size_t clue = 0; clue < finding_clues_told(finding); clue++)
            array_add(*told, array_at(finding->clues, clue));
    }
}

/* The run tracks losses, finds only losses, and has had too little else to speak of. */
static bool is_only_of_losses(const Array *findings, const Profile *profile)
{
    Long rest = usage_total(profile->measures[MEASURE_PEAK]).bytes -
                usage_total(profile->measures[MEASURE_LEAKED]).bytes;

    for (size_t i = 0; i < array_size(findings); i++) {
        if (ARRAY_AT(Finding, findings, i)->kind != FINDING_LOST)
            return false;
    }
    return array_size(findings) && rest < least_gains[RESOURCE_HEAP].piled_up &&
           (options.tracked & (TRACK_POINTERS | TRACK_REFS));
}

bool why_was_asked_for(void)
{
    return option_was_given("--why") || option_was_given("--why-at") || options.retention_file;
}

static void abridge_why_report(const Verdict *verdict, bool to_nothing)
{
    Buffer whole = run_state.ending.why_report;

    run_state.ending.why_report = buffer_start();
    if (!to_nothing)
        verdict_print_names(&run_state.ending.why_report.out, verdict, buffer_text(&whole));
    buffer_destroy(&whole);
}

static void print_summary(Output *out, Profile *profile, const Graph *graph)
{
    Verdict verdict = live_verdict(profile, graph);
    bool is_brief = is_only_of_losses(verdict.findings, profile);

    run_state.summary.has_findings = array_size(verdict.findings);
    verdict.style = verdict_style_for(2);
    note_told_clues(verdict.findings);
    if (is_brief) {
        verdict_print(out, &verdict);
        print(out, "\n");
    } else {
        summary_print(out, profile, &verdict,
                      contexts_overflowed() ? "Raise --max-contexts."
                                            : run_state.recorder->cure_for_cut_stacks);
    }
    run_print_limits(out, &profile->run, "");
    if (use_is_recorded && !is_brief)
        print_idle_lines(out, &verdict);
    if (run_state.ending.why_report.bytes && !why_was_asked_for())
        abridge_why_report(&verdict, is_brief);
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
    walk_finish_aside(&run_state.summary.listing_types, &run_state.summary.interpreter_report.out);
    if (array_size(run_state.summary.interpreter_report.bytes))
        print(out, "%s\n", buffer_text(&run_state.summary.interpreter_report));
}
