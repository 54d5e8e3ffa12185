#include "valgrind/walks/walk.h"

#include "core/base/progress.h"
#include "core/formats/graph_writer.h"
#include "record/blocks/pool_chunks.h"
#include "record/heap/recording.h"
#include "record/scan/own_process.h"
#include "valgrind/options/options.h"
#include "valgrind/roots/object_file.h"
#include "valgrind/roots/written_pages.h"
#include "valgrind/walks/interruption.h"

static struct {
    VG_MINIMAL_JMP_BUF(way_out);
    Arena arena;
    const char *why_abandoned;
} walk;

void platform_abandon_walk(const char *reason)
{
    walk.why_abandoned = reason;
    VG_MINIMAL_LONGJMP(walk.way_out);
}

void platform_walk_goes_on(void)
{
    const HChar *signal = interruption_pending();

    VG_(message_flush)();
    if (signal)
        platform_abandon_walk(text_format("of %s", signal));
}

static void attempt(void (*run)(const void *job), const void *job)
{
    if (!VG_MINIMAL_SETJMP(walk.way_out))
        run(job);
}

/* Gives NULL, or why it was abandoned. */
static const HChar *run_walk(Output *out, void (*run)(const void *job), const void *job)
{
    walk.why_abandoned = NULL;
    walk.arena.failing_allocation = options.failing_allocation;
    options.failing_allocation += options.failing_allocation > 0;
    interruption_start_walk();
    progress_start(out);
    attempt(run, job);
    own_process_end_scan();
    object_file_close();
    written_pages_forget();
    arena_clear(&walk.arena);
    if (walk.why_abandoned)
        print(out ?: platform_log(),
              "Warning: the walk of the heap stopped because %s.\nWhat needs that walk is left "
              "out. The program is not affected.\n",
              walk.why_abandoned);
    return walk.why_abandoned;
}

typedef struct {
    ScanOptions scan;
    WalkWork work;
    void *data;
} InMemory;

static void work_in_memory(const void *job)
{
    const InMemory *wanted = job;

    wanted->work(scan_into_graph(own_process_scan, &walk.arena, wanted->scan), wanted->data);
}

Bool walk_heap(Output *out, ScanOptions scan, WalkWork work, void *data)
{
    return !run_walk(out, work_in_memory, &(InMemory){scan, work, data});
}

typedef struct {
    Output *to;
    const Graph *graph;
} Writing;

static void write_graph(const void *job)
{
    const Writing *wanted = job;
    GraphWriter writer = graph_writer(&walk.arena, wanted->to, RECORDING_FIRST_ROWS);

    if (wanted->graph)
        graph_send(wanted->graph, &writer.sink);
    else
        own_process_scan(&walk.arena, walk_options(), &writer.sink);
    graph_writer_finish(&writer);
}

const HChar *walk_write_graph(Output *to, const Graph *graph)
{
    if (!graph)
        return run_walk(walk_log(), write_graph, &(Writing){to, NULL});
    write_graph(&(Writing){to, graph});
    return NULL;
}

ScanOptions walk_options(void)
{
    return (ScanOptions){options.heuristics, options.pointer_mask, .finds_classes = true,
                         .finds_pointers = true, .ignores_nothing = !options.heap};
}

ScanOptions walk_options_for_leaks(void)
{
    ScanOptions scan = walk_options();

    scan.hides_pools = true;
    return scan;
}

ScanOptions walk_options_for_blocks(void)
{
    ScanOptions scan = walk_options();

    scan.finds_pointers = false;
    return scan;
}

Output *walk_log(void)
{
    return VG_(clo_verbosity) > 0 ? platform_log() : NULL;
}
