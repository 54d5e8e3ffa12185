/* Gives each block of a graph its kind and its holder. O(nodes + edges), with no recursion.
 *
 * An edge is *sure* if it is firm, or if offsets.h finds it to be no accident. The graph's own
 * kinds and holders go by sure edges, and so do chains and retained sizes. A leak check goes by
 * firm ones, as memcheck does, unless the graph says that it trusts the others. */
#pragma once

#include "core/graph/graph.h"

void kinds_assign(Graph *graph);

static inline bool graph_edge_is_sure(const Graph *graph, unsigned edge)
{
    return !(graph_edge(graph, edge) & EDGE_LOOSE) ||
           (graph->sure_edges && (graph->sure_edges[edge / 8] >> edge % 8 & 1));
}

static inline bool graph_is_surely_held(const Graph *graph, NodeId block)
{
    return graph->kind[block] == LEAK_REACHABLE;
}

/* A block's kind in a leak check. */
static inline LeakKind graph_leak_kind(const Graph *graph, NodeId block)
{
    return graph->firm_kind && !graph->trusts_offsets && graph->firm_kind[block] == LEAK_POSSIBLE
               ? LEAK_POSSIBLE
               : graph->kind[block];
}

/* A usage of the blocks that a leak check calls possibly lost, though they are surely held. The
 * caller deletes it. O(blocks). */
Array *graph_explained_usage(const Graph *graph);
