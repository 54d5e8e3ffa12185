/* Says, in a scan, which references to each block were never released. It is an observer's two
 * functions for that.
 *
 * Every live block with a count has references that are not released yet, and the scan does not
 * know which blocks are lost. So a note says in which kinds of block it would be news. */
#pragma once

#include "core/graph/sink.h"
#include "record/blocks/block.h"

/* It costs the blocks, and a pairing for each different history. */
void reference_notes_prepare(void);

void reference_notes_give(const Block *block, GraphSink *sink);
