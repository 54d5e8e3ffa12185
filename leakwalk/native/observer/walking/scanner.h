/* The observer's scans of the process, as a Recorder has them. */
#pragma once

#include "record/scan/scan.h"

void scanner_scan(Arena *arena, ScanOptions options, GraphSink *sink);
void scanner_end_walk(void);

/* Takes the next scan's picture now. If no scan follows, scanner_end_walk drops it. It may abandon
 * a walk. */
void scanner_take_picture(void *unused);
