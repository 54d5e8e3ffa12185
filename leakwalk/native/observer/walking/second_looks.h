/* Makes sure of the blocks that seem lost in a picture which is not exact.
 *
 * A scan of a running process misses a pointer that moves from memory that it has yet to read to
 * memory that it has read. But nothing points to a lost block ever again, and nobody frees it. So
 * the process is scanned again and again, for pointers to just those blocks, until many scans in a
 * row have found none. A pointer that never stops moving is missed by about one scan in three. */
#pragma once

#include "native/observer/walking/picture.h"
#include "record/scan/scan.h"

/* Follows the graph's last root into the sink: gives it one more, with a pointer to each block that
 * is not lost after all. If some thread's registers could never be read, a few blocks may be in
 * those, and are made only possibly lost. */
void second_looks_take(const Graph *graph, Picture first, ScanOptions options, GraphSink *sink);

/* After the walk, however that ended. */
void second_looks_end(void);
