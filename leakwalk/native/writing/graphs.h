/* Walks of the heap, in a copy of the process. One that is abandoned says why, in the log and in
 * its note. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"

/* Straight from a scan, as the data records of a profile file. */
WalkNote graph_scan_to(Output *out, const char *moment);

/* NULL if it was abandoned. */
Graph *graph_scan(WalkNote *note, const char *moment);

/* What graph_scan_to wrote to the scratch file, in an earlier copy. NULL if that cannot be read. */
Graph *graph_from_scratch(void);

void graph_write(Output *out, const Graph *graph);

/* Runs work that can abandon its walk. Gives NULL, or why it did. */
const char *graph_attempt(void (*work)(void *data), void *data);
