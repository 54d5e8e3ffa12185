#include "native/observer/walking/scanner.h"

#include "native/observer/process/proc.h"
#include "native/observer/walking/second_looks.h"

static Picture picture;
static bool has_picture;

void scanner_take_picture(void *unused)
{
    (void)unused;
    picture = picture_take(true);
    has_picture = true;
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
    picture_complete(arena);
    if (picture.is_exact || !options.finds_pointers || options.needs_no_kinds) {
        scan_picture(arena, options, sink);
        return;
    }

    const Graph *graph = scan_into_graph(scan_picture, arena, options);

    graph_send(graph, sink);
    second_looks_take(graph, picture, options, sink);
}

void scanner_end_walk(void)
{
    has_picture = false;
    picture_drop();
    second_looks_end();
}
