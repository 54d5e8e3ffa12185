#include "record/run/walk.h"

#include "core/base/progress.h"
#include "core/blame/rules.h"
#include "core/formats/graph_writer.h"
#include "core/formats/ignoring.h"
#include "core/options/options.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/run/state.h"

static void say_impossible(Output *out, const char *reason)
{
    print(out, "Warning: the heap cannot be walked, because %s.\n", reason);
}

static const char *run_walk(Output *out, void (*work)(void *data), void *data)
{
    const Recorder *recorder = run_state.recorder;
    /* A block would seem lost whenever what holds it is not in the sample. */
    const char *impossible =
        recording.run.sample_bytes
            ? "--sample records only some of its blocks. --inspect sees them all"
            : run_state.walk.why_impossible;

    if (impossible) {
        if (out && out != platform_log())
            say_impossible(out, impossible);
        return impossible;
    }
    run_state.walk.arena.failing_allocation = options.failing_allocation;
    options.failing_allocation += options.failing_allocation > 0;
    progress_start(out);

    const char *failure = recorder->attempt(work, data);
    if (recorder->end_walk)
        recorder->end_walk();
    arena_clear(&run_state.walk.arena);
    if (failure)
        print(out ?: platform_log(),
              "Warning: the walk of the heap stopped because %s.\nWhat needs that walk is left "
              "out. The program is not affected.\n",
              failure);
    return failure;
}

static bool must_filter_graph(void)
{
    return recording.run.is_native && rules_exist(RULE_IGNORE_FN);
}

static Graph *build_graph(ScanOptions scan)
{
    Graph *graph = scan_into_graph(run_state.recorder->scan, &run_state.walk.arena, scan);

    if (must_filter_graph())
        ignore_in_graph(graph);
    if (scan.finds_pointers && !scan.needs_no_notes)
        TELL_OBSERVERS(explain, graph);
    return graph;
}

typedef struct {
    ScanOptions scan;
    WalkWork work;
    void *data;
} Job;

static void work_on_graph(void *data)
{
    const Job *job = data;

    job->work(build_graph(job->scan), job->data);
}

const char *walk_heap(Output *out, ScanOptions scan, WalkWork work, void *data)
{
    return run_walk(out, work_on_graph, &(Job){scan, work, data});
}

SideWalk *walk_aside(SideWork work, void *data)
{
    return run_state.recorder->start_side_walk && !run_state.walk.why_impossible
               ? run_state.recorder->start_side_walk(work, data)
               : NULL;
}

bool walk_finish_aside(SideWalk **walk, Output *result)
{
    bool is_whole = !*walk || run_state.recorder->finish_side_walk(*walk, result);

    *walk = NULL;
    return is_whole;
}

void walk_write_graph(Output *to, const Graph *graph)
{
    GraphWriter writer = graph_writer(&run_state.walk.arena, to, RECORDING_FIRST_ROWS);

    graph_send(graph, &writer.sink);
    graph_writer_finish(&writer);
}

static void scan_to_output(void *to)
{
    if (must_filter_graph() || observers_need_graph()) {
        walk_write_graph(to, build_graph(walk_options()));
        return;
    }
    GraphWriter writer = graph_writer(&run_state.walk.arena, to, RECORDING_FIRST_ROWS);

    run_state.recorder->scan(&run_state.walk.arena, walk_options(), &writer.sink);
    graph_writer_finish(&writer);
}

WalkNote walk_write_scan(Output *to, const char *moment)
{
    const char *failure = run_walk(walk_log(), scan_to_output, to);
    WalkNote note = walk_note(failure ? NULL : moment);

    note.failure = failure;
    return note;
}

WalkNote walk_note(const char *moment)
{
    return (WalkNote){moment, heap_ledger.live.heap, .time = clock_now(&recording.clock)};
}

void walks_give_up(const char *reason)
{
    /* Otherwise the verdict says it. */
    if (options_want_walks() && options.is_quiet && !run_state.walk.why_impossible)
        say_impossible(platform_log(), reason);
    run_state.walk.why_impossible = reason;
}

ScanOptions walk_options(void)
{
    return (ScanOptions){options.heuristics, options.pointer_mask, .finds_classes = true,
                         .finds_pointers = true, .ignores_nothing = !options.heap};
}

ScanOptions walk_options_for_blocks(void)
{
    ScanOptions scan = walk_options();

    scan.finds_pointers = false;
    return scan;
}

Output *walk_log(void)
{
    return options.is_quiet ? NULL : platform_log();
}
