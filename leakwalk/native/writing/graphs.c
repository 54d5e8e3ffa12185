#include "native/writing/graphs.h"

#include "core/formats/graph_reader.h"
#include "core/formats/graph_writer.h"
#include "core/formats/ignoring.h"
#include "core/graph/builder.h"
#include "native/host/host.h"
#include "native/options/options.h"
#include "native/roots/memory.h"
#include "native/roots/stacks.h"
#include "native/writing/files.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/scan/interior.h"
#include "record/scan/own_process.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* It goes with the copy. */
static Arena arena;

const char *graph_attempt(void (*work)(void *data), void *data)
{
    const char *failure = host_attempt(work, data);

    if (failure)
        print(platform_log(),
              "Warning: the walk of the heap stopped because %s.\nWhat needs that walk is left "
              "out. The program is not affected.\n",
              failure);
    return failure;
}

static void warn_of_running_threads(void)
{
    unsigned unknown = 0;

    for (unsigned i = 0; i < seen_threads.count; i++)
        unknown += !seen_threads.all[i].sp && seen_threads.all[i].kernel_id;
    if (unknown)
        print(platform_log(),
              "Warning: %u thread%s could not be stopped, since ptrace is refused or in use. A "
              "block\n"
              "that only a register holds may be called lost, and a lost one reachable.\n",
              unknown, plural(unknown));
}

static void scan_to(GraphSink *sink)
{
    warn_of_running_threads();
    if (!surveyed_regions)
        platform_abandon_walk("/proc is out of the process's reach");
    memory_index_blocks(&arena);
    own_process_scan(&arena,
                     (ScanOptions){options.heuristics, options.pointer_mask, .finds_classes = true,
                                   .finds_pointers = true},
                     sink);
}

static WalkNote note_of(const char *moment, const char *failure)
{
    return (WalkNote){failure ? NULL : moment, heap_ledger.live.heap, .failure = failure,
                      .time = clock_now(&recording.clock)};
}

static void scan_to_output(void *out)
{
    GraphWriter writer = graph_writer(&arena, out, RECORDING_FIRST_ROWS);

    scan_to(&writer.sink);
    graph_writer_finish(&writer);
}

WalkNote graph_scan_to(Output *out, const char *moment)
{
    return note_of(moment, graph_attempt(scan_to_output, out));
}

static Graph *finish(GraphBuilder *builder)
{
    Graph *graph = graph_finish(builder);

    graph->trusts_offsets = options.heuristics & HEURISTIC_OFFSETS;
    ignore_in_graph(graph);
    return graph;
}

static void scan_to_memory(void *graph)
{
    GraphBuilder builder = graph_builder(&arena);

    scan_to(&builder.sink);
    *(Graph **)graph = finish(&builder);
}

Graph *graph_scan(WalkNote *note, const char *moment)
{
    Graph *graph = NULL;

    *note = note_of(moment, graph_attempt(scan_to_memory, &graph));
    return graph;
}

/* Each record is "data LENGTH CHECKSUM", a line end, the bytes, and a line end. */
static void read_scratch(void *graph)
{
    size_t size = lseek(SCRATCH_DESCRIPTOR, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, SCRATCH_DESCRIPTOR, 0);
    ProfileFile file = {.graph_data = NEW_ARRAY_IN(&arena, DataPiece)};
    GraphBuilder builder = graph_builder(&arena);

    if (bytes == MAP_FAILED)
        return;
    for (char *at = bytes; at < bytes + size;) {
        DataPiece piece = {.length = strtoul(at + strlen("data"), &at, 10)};

        piece.checksum = strtoul(at, &at, 0);
        piece.bytes = (const uint8_t *)at + 1;
        array_add(file.graph_data, &piece);
        at += 1 + piece.length + 1;
    }
    recording_update_rows(&file.profile);
    if (!graph_read(&file, &arena, &builder.sink))
        *(Graph **)graph = finish(&builder);
    munmap(bytes, size);
}

Graph *graph_from_scratch(void)
{
    Graph *graph = NULL;

    graph_attempt(read_scratch, &graph);
    return graph;
}

void graph_write(Output *out, const Graph *graph)
{
    GraphWriter writer = graph_writer(NULL, out, RECORDING_FIRST_ROWS);

    graph_send(graph, &writer.sink);
    graph_writer_finish(&writer);
}
