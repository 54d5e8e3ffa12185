#include "core/graph/unheld_references.h"

static unsigned *count_pointers(const Graph *graph)
{
    unsigned *counts = NEW_IN(graph->arena, unsigned, graph->block_count);

    for (unsigned edge = 0; edge < graph->edges.count; edge++)
        counts[EDGE_TARGET(graph_edge(graph, edge))]++;
    return counts;
}

void unheld_references_find(Graph *graph)
{
    unsigned *pointers = NULL;

    for (unsigned i = 0; graph->edges.count && i < graph->notes.count; i++) {
        BlockNote *found = TABLE_AT(BlockNote, graph->notes, i);

        if (!found->note.others)
            continue;
        pointers = pointers ?: count_pointers(graph);
        if (pointers[found->block] <= found->note.others)
            found->note.mildest = LEAK_REACHABLE;
    }
    arena_free(graph->arena, pointers);
}
