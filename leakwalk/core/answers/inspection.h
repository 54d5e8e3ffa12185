/* Close looks at a graph. */
#pragma once

#include "core/graph/graph.h"

/* The pointers to the block that holds an address. */
void inspect_pointers_to(Output *out, const Graph *graph, Addr address);

/* Live totals by C++ class. */
void inspect_types(Output *out, const Graph *graph, unsigned most);
