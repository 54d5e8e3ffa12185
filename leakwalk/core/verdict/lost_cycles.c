#include "core/verdict/lost_cycles.h"

#include "core/blame/ranking.h"
#include "core/graph/last_losses.h"

static bool comes_before(const Graph *graph, NodeId one, NodeId other)
{
    if (graph_size(graph, one) != graph_size(graph, other))
        return graph_size(graph, one) > graph_size(graph, other);
    return graph_context(graph, one) != graph_context(graph, other) &&
           strcmp(ranking_label(graph_context(graph, one)),
                  ranking_label(graph_context(graph, other))) < 0;
}

static ContextId context_to_blame(const Graph *graph, NodeId head)
{
    const Array *rest = graph_has_pointers(graph, head) ? rest_of_cycle(graph, head) : NULL;
    NodeId chosen = head;

    for (size_t i = 0; i < array_size(rest); i++) {
        NodeId block = *ARRAY_AT(NodeId, rest, i);

        if (!graph_origin(graph, block)->is_ignored && comes_before(graph, block, chosen))
            chosen = block;
    }
    return graph_context(graph, chosen);
}

/* By origin: what all its heads agree on, or its own context if they do not, or 0 if it has none.
 */
static ContextId *blame_origins(const Graph *graph)
{
    ContextId *blamed = NEW_IN(graph->arena, ContextId, graph->origins.count);

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (graph->kind[block] != LEAK_DEFINITE)
            continue;
        ContextId *agreed = &blamed[graph->blocks[block].origin];
        ContextId context = context_to_blame(graph, block);

        *agreed = !*agreed || *agreed == context ? context : graph_context(graph, block);
    }
    return blamed;
}

ContextId *lost_cycles_blame(const Graph *graph)
{
    ContextId *by_origin = graph ? blame_origins(graph) : NULL;
    ContextId *blamed = NEW_ZEROED(ContextId, contexts_end());

    for (ContextId context = 0; context < contexts_end(); context++)
        blamed[context] = context;
    for (unsigned id = 0; graph && id < graph->origins.count; id++) {
        if (by_origin[id])
            blamed[TABLE_AT(Origin, graph->origins, id)->context] = by_origin[id];
    }
    if (graph)
        arena_free(graph->arena, by_origin);
    return blamed;
}
