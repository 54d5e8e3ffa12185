/* What each root and block retains: all that would be lost if it were gone. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    /* By node: the nearest one that is on every path to it. NO_NODE for a root, a lost block, and a
     * block that several roots share. */
    NodeId *dominator;
    ULong *bytes; /* By node, its own included. */
    unsigned *blocks;
} Retention;

/* O(edges log nodes), with no recursion. Doubtful pointers do not count against sure ones, because
 * one stale word would make half a list look shared. So only firm paths hold a reachable block, and
 * a stack or a register holds nothing that a global reaches. */
Retention retention_compute(const Graph *graph);
