/* Which block of a lost cycle is the definitely lost one depends on addresses. The cycle was lost
 * when the last pointer to any of its blocks went. */
#pragma once

#include "core/graph/graph.h"

/* How a definitely lost block was lost, or NULL. The first call for a graph is O(nodes + edges),
 * and the others O(log notes). */
const Note *last_loss(const Graph *graph, NodeId block);

/* An Array of NodeId: the other blocks of a definitely lost one's cycle. It costs the same. */
const Array *rest_of_cycle(const Graph *graph, NodeId block);
