/* A walk: one look at the heap's graph, in an arena of its own. It can be abandoned at any of its
 * allocations, and the program then runs on as if it had not begun. */
#pragma once

#include "core/base/output.h"
#include "core/model/profile.h"
#include "record/run/recorder.h"

typedef void (*WalkWork)(const Graph *graph, void *data);

/* Scans the heap, gives its graph to `work`, and frees it. Progress goes to `out`, unless that is
 * NULL. Gives NULL, or why it was abandoned, which it has said there or in the log. */
const char *walk_heap(Output *out, ScanOptions scan, WalkWork work, void *data);

/* As a Recorder's side walks. The second takes NULL too, and leaves that in its place. */
SideWalk *walk_aside(SideWork work, void *data);
bool walk_finish_aside(SideWalk **walk, Output *result);

/* Both write a graph as the data records of a profile file. The first is part of a walk. The second
 * is a walk of its own, which needs far less memory since it builds no graph. */
void walk_write_graph(Output *to, const Graph *graph);
WalkNote walk_write_scan(Output *to, const char *moment);

/* For a graph of the present heap. */
WalkNote walk_note(const char *moment);

/* No walk is tried from now on, and each fails for this reason, which follows "because" and must
 * last. The log says so at once, if the options ask for walks. */
void walks_give_up(const char *reason);

/* All that a scan can find, with the heuristics that the user chose. */
ScanOptions walk_options(void);

/* The same, with no pointers. */
ScanOptions walk_options_for_blocks(void);

/* The log, unless the user asked for quiet. */
Output *walk_log(void);
