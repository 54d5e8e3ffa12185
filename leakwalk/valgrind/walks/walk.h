/* A walk: one look at the heap's graph, in an arena of its own. It can be abandoned at any of its
 * allocations, and the program then runs on as if it had not begun. */
#pragma once

#include "core/base/output.h"
#include "record/scan/scan.h"
#include "valgrind/platform/valgrind_api.h"

typedef void (*WalkWork)(const Graph *graph, void *data);

/* Scans the heap, gives its graph to `work`, and frees it. Progress goes to `out`, unless that is
 * NULL. Gives False, having said why there or in the log, if it was abandoned. */
Bool walk_heap(Output *out, ScanOptions options, WalkWork work, void *data);

/* Writes the heap's graph as data records of a profile file, from `graph` or with NULL straight
 * from a scan. Only the second is a walk of its own. Gives NULL, or why that was abandoned. */
const HChar *walk_write_graph(Output *to, const Graph *graph);

/* All that a scan can find, with the heuristics that the user chose. */
ScanOptions walk_options(void);
ScanOptions walk_options_for_leaks(void);

/* The same, with no pointers. */
ScanOptions walk_options_for_blocks(void);

/* The log, unless the user asked for quiet. */
Output *walk_log(void);
