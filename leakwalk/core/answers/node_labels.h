/* How the roots and blocks of a graph are described. */
#pragma once

#include "core/graph/graph.h"

/* One word of a root, or with NO_EDGE the whole. Interned and escaped, as the next is. */
const char *label_root(const Graph *graph, NodeId root, unsigned edge);

/* "from FUNCTION (FILE:LINE)", after the block's type or C++ class if it has one. */
const char *label_origin(const Graph *graph, NodeId block);

/* "56 B at 0x... from ...", or the root. */
void print_node(Output *out, const Graph *graph, NodeId node);
