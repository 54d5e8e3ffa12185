#include "record/run/leak_checks.h"

#include "core/answers/suppressing.h"
#include "core/answers/suppression_files.h"
#include "core/graph/sums.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/run/call_names.h"
#include "record/run/state.h"
#include "record/saving/writers.h"

static uintptr_t number_of_stack(ContextId site)
{
    return loss_stack_number(
        &run_state.leaks.stack_numbers, site, heap_allocator_of(site),
        suppressions_compared_frames(
            loss_stack_compared_frames(options.leak_resolution, options.leak_frames),
            options.generates_suppressions));
}

static bool report_and_count(const LossReport *report, bool prints, bool is_error)
{
    bool is_suppressed = run_state.recorder->report_loss(report, prints, is_error);

    run_state.leaks.errors += is_error && !is_suppressed;
    return is_suppressed;
}

void leak_checks_init(void)
{
    run_state.leaks.book =
        (LossBook){.number_of_stack = number_of_stack,
                   .report = report_and_count,
                   .before_reports = run_state.recorder->before_losses,
                   .after_reports = run_state.recorder->after_losses,
                   .suggests_tracking = !recording.run.tracked && !recording.run.is_native};
}

LeakCheck leak_checks_usual(bool is_full)
{
    bool is_text = !run_state.recorder->reports_in_xml;

    return (LeakCheck){.is_full = is_full,
                       .shown_kinds = options.shown_leak_kinds,
                       .error_kinds = options.error_leak_kinds,
                       .most_records = ~0U,
                       .prints_records = true,
                       .prints_cycles = is_text,
                       .prints_summary = is_text && !options.is_quiet};
}

void leak_checks_note_missed(LeakCheck check)
{
    run_state.leaks.book.is_stale = true;
    run_state.leaks.missed_errors |= check.is_full && check.error_kinds;
}

const char *leak_checks_walk(Output *out, LeakCheck check, unsigned heuristics, WalkWork work,
                             void *data)
{
    ScanOptions scan = walk_options();

    scan.heuristics = heuristics;
    /* Python frees its objects one by one, so one that only its pool has is lost. */
    scan.hides_pools = !(run_state.recorder->process->has_python && pools_are_in_use);
    scan.finds_classes = check.is_full; /* Only cycles name them. */
    run_state.leaks.book.is_stale = true;

    const char *failure = walk_heap(out, scan, work, data);
    if (run_state.leaks.book.is_stale)
        leak_checks_note_missed(check);
    return failure;
}

void leak_checks_run(Output *out, const Graph *graph, LeakCheck check)
{
    leak_check(run_state.recorder->leak_output ?: out, &run_state.leaks.book, graph, check);
}

const char *leak_checks_write_tree(const char *path, Arena *arena)
{
    Xtree xtree = loss_tree(&run_state.leaks.book, arena);

    xtree.depth = MAX(options.leak_frames, 2) - 1; /* The allocator is one of the frames. */
    return write_tree(path, &xtree);
}

static bool recorder_suppresses(const LossRecord *record)
{
    return run_state.recorder->report_loss(&(LossReport){.record = record}, false, false);
}

void leak_checks_add_kinds(const Graph *graph, Profile *profile)
{
    graph_add_leak_kinds(graph, profile);
    profile_suppress(profile, recorder_suppresses);
}

bool leak_checks_suppress(const LossRecord *record)
{
    if (!all_suppressions)
        return false;
    call_names_fill_allocator(record->context);
    return record_is_suppressed(record, options.leak_frames, &run_state.recorder->code);
}

bool leak_checks_report(const LossReport *report, bool prints, bool is_error)
{
    const Recorder *recorder = run_state.recorder;

    if (leak_checks_suppress(report->record))
        return true;
    if (prints) {
        loss_print_record(report->out, report, options.leak_frames);
        print(report->out, "\n");
    }
    if ((prints || is_error) && options.generates_suppressions)
        print(report->out == platform_log() ? recorder->plain_log : report->out, "%s",
              record_suppression(report->record, options.leak_frames, &recorder->code));
    return false;
}
