/* The dominator tree, with like blocks folded, as an execution tree: each link's chain of
 * dominators stands in for a stack. */
#pragma once

#include "core/formats/xtree.h"
#include "core/graph/dominators.h"

/* In the graph's arena. Massif's tree grows from the first frame, and callgrind's graph from the
 * last, so the first wants the root first. */
Xtree retention_tree(const Graph *graph, const Retention *retention, bool root_first);
