/* The first bytes of some blocks, for the terminal only. */
#pragma once

#include "core/base/output.h"
#include "core/graph/graph.h"

/* For the largest groups of a usage, with a few blocks from across each. */
void contents_print(Output *out, const Graph *graph, const Array *usage, unsigned groups);
