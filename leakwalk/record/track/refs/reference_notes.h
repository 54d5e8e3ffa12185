/* Gives a scan its notes on which references to each block were never released. Every live block
 * with a count has some, and the scan does not know which blocks are lost. So a note says how lost
 * its block must be for it to be shown. */
#pragma once

#include "core/graph/sink.h"
#include "record/blocks/block.h"

/* An Observer's `before_scan` and `scanned`. The first is O(blocks), and pairs each distinct
 * log. */
void reference_notes_prepare(void);
void reference_notes_give(const Block *block, GraphSink *sink);
