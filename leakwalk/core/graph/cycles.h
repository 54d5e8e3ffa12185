/* Lost cycles, such as two shared_ptrs that own each other. */
#pragma once

#include "core/graph/folding.h"

/* All of a graph's, found once. */
typedef struct {
    Folding *chains;
    HashTable by_head;
    NodeId *tops; /* As from graph_chain_tops. NULL if there are no cycles. */
} Cycles;

/* `chains` folds the graph's holders. O(blocks + edges of lost ones). */
Cycles cycles_find(Folding *chains);

/* The same for blocks that hang on cycles of one shape, and 0 for one that hangs on none. O(its
 * cycle). */
uintptr_t cycles_shape_under(Cycles *cycles, NodeId block);

/* An Array of LostCycle, for the largest of the cycles that any of `blocks` hangs on. That is an
 * Array of NodeId. A cycle that has been given once is left out. */
Array *cycles_under(Cycles *cycles, const Array *blocks);
