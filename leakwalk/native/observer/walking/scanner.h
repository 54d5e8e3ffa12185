/* The observer's scans of the process, as a Recorder has them. */
#pragma once

#include "record/scan/scan.h"

void scanner_scan(Arena *arena, ScanOptions options, GraphSink *sink);
void scanner_end_walk(void);

/* Takes the next scan's picture now. If no scan follows, scanner_end_walk drops it. It may abandon
 * a walk. */
void scanner_take_picture(void *unused);

/* The same where a long pause is allowed, but the process need not wait for the scan. */
void scanner_take_copy(void *unused);
