/* How the roots and blocks of a graph are described. Each label is interned and escaped. */
#pragma once

#include "output/chain.h"
#include "walk/graph.h"

/* `word` is the address of the pointer that is meant, or 0 for the root as a whole. */
ChainRoot describe_root(const Root *root, Addr word);
const HChar *label_root(const Root *root, Addr word);

/* "from FUNCTION (FILE:LINE)", after the block's C++ class if it has one. */
const HChar *label_origin(const Graph *graph, NodeId block);

/* "56 B at 0x... from ...", or the root. */
const HChar *label_node(const Graph *graph, NodeId node);
