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

/* Which edges hold their targets. Doubtful pointers do not count against sure ones, because one
 * stale word would make half a list look shared. So only sure paths hold a reachable block, and a
 * stack or a register holds nothing that a global reaches. */
typedef struct {
    const Graph *graph;
    uint8_t *is_global; /* By block: its chain starts at a root that is no stack or register. */
} HoldingRule;

/* O(blocks), in the graph's arena. */
HoldingRule holding_rule(const Graph *graph);

/* `edge` is one of the node's. O(1). */
bool edge_holds(const HoldingRule *rule, NodeId from, unsigned edge);

/* By the paths from the roots whose edges all hold. O(edges log nodes), with no recursion. */
Retention retention_compute(const Graph *graph);
