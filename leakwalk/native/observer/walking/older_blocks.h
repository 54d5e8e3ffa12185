/* The blocks that a process had before the attach, from its allocator's own records. In a graph
 * they hold others, so chains start at real roots, but they are in no answer but the one here. */
#pragma once

#include "core/base/output.h"
#include "record/scan/scan.h"

/* Adds them to a complete picture, unless its heap does not check out. Gives whether it has. */
bool older_blocks_add(bool is_exact);

/* Gives that picture's graph to a sink. None of them is lost in it, since a thread that has slept
 * since the attach may have one in a register. */
void older_blocks_send(Graph *graph, GraphSink *sink);

/* Finds what holds most of them. The graph is of no other use afterwards. */
void older_blocks_explain(Graph *graph);

/* After the walk, however that ended. */
void older_blocks_forget(void);

/* What the latest walk has found, if any has. */
void older_blocks_print(Output *out);
