#include "native/observer/walking/scanner.h"

#include "core/blame/thresholds.h"
#include "native/observer/process/proc.h"
#include "native/observer/walking/older_blocks.h"
#include "native/observer/walking/second_looks.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"

static Picture picture;
static bool has_picture;

void scanner_take_picture(void *unused)
{
    (void)unused;
    picture = picture_take(true);
    has_picture = true;
}

void scanner_take_copy(void *unused)
{
    scanner_take_picture(unused);
    if (!picture.is_exact)
        platform_abandon_walk("a thread has not come to rest");
    picture_copy_and_go_on();
}

static void scan_picture(Arena *arena, ScanOptions options, GraphSink *sink)
{
    scan_process(&observed_process, arena, options, sink);
    picture_check_counting();
    if (proc_is_gone() && (!picture.is_exact || picture_may_pause_long))
        platform_abandon_walk("the process has ended");
}

void scanner_scan(Arena *arena, ScanOptions options, GraphSink *sink)
{
    if (!has_picture)
        scanner_take_picture(NULL);
    has_picture = false;
    /* Python's objects are followed from one to another. Once it has shut down, few are left. */
    if (observed_process.has_python && heap_ledger.live.heap > heap_ledger.peak.heap / NEARLY &&
        picture_may_pause_long && picture_has_room_for_copy())
        picture_copy();
    picture_complete(arena);

    bool has_older =
        recording.run.is_attached && options.finds_pointers && older_blocks_add(picture.is_exact);
    bool looks_again = !picture.is_exact && options.finds_pointers && !options.needs_no_kinds;

    if (!has_older && !looks_again) {
        scan_picture(arena, options, sink);
        return;
    }

    Graph *graph = scan_into_graph(scan_picture, arena, options);

    if (has_older)
        older_blocks_send(graph, sink);
    else
        graph_send(graph, sink);
    if (looks_again)
        second_looks_take(graph, picture, options, sink);
    if (has_older)
        older_blocks_explain(graph);
}

void scanner_end_walk(void)
{
    has_picture = false;
    picture_drop();
    second_looks_end();
    older_blocks_forget();
}
