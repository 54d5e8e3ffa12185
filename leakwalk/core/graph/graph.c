#include "core/graph/graph.h"

#include "core/blame/labels.h"

NodeId graph_block_at(const Graph *graph, Addr address)
{
    NodeId low = 0;

    for (NodeId high = graph->block_count; low < high;) {
        NodeId middle = low + (high - low) / 2;

        if (graph->blocks[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - graph->blocks[low - 1].start < MAX(graph_size(graph, low - 1), 1)
               ? low - 1
               : NO_NODE;
}

unsigned graph_first_note(const Graph *graph, NodeId block)
{
    unsigned low = 0;

    for (unsigned high = graph->notes.count; low < high;) {
        unsigned middle = low + (high - low) / 2;

        if (TABLE_AT(BlockNote, graph->notes, middle)->block < block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned graph_best_edge(const Graph *graph, NodeId from, NodeId to)
{
    unsigned best = NO_EDGE;

    for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
        if (EDGE_TARGET(graph_edge(graph, edge)) != to)
            continue;
        if (!graph_inside(graph, edge))
            return edge;
        best = MIN(best, edge);
    }
    return best;
}

/* Debug info names a whole variable less well than its symbol does, which has the scope. */
ChainRoot graph_root_word(const Graph *graph, NodeId root, unsigned edge)
{
    Pointer pointer = edge == NO_EDGE ? (Pointer){0} : graph_pointer(graph, root, edge);
    ChainRoot word = {*graph_root(graph, root), pointer.variable};
    Addr start = word.root.address;

    word.root.address = pointer.address ?: start;
    if (word.root.symbol && !(word.variable && strpbrk(word.variable, ".[")))
        word.variable = label_global(word.root.symbol, word.root.address - start);
    word.root.symbol = NULL;
    return word;
}

NodeId *graph_chain_tops(const Graph *graph)
{
    unsigned count = graph->block_count;
    NodeId *tops = NEW_UNSET(graph->arena, NodeId, count);

    for (NodeId block = 0; block < count; block++) {
        NodeId known = block;

        while (known < count && tops[known] == NO_NODE && graph->holder[known] != NO_NODE)
            known = graph->holder[known];
        NodeId top = known < count && tops[known] != NO_NODE ? tops[known] : known;
        for (NodeId at = block; at < count && tops[at] == NO_NODE; at = graph->holder[at])
            tops[at] = top;
    }
    return tops;
}

static bool edges_are_valid(const Graph *graph, NodeId node)
{
    for (unsigned edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        Pointer pointer = graph_pointer(graph, node, edge);

        if (pointer.target >= graph->block_count || !(pointer.inside || pointer.is_firm) ||
            (node < graph->block_count && pointer.address < graph->blocks[node].start))
            return false;
    }
    return graph->first_edge[node] <= graph->first_edge[node + 1];
}

static bool block_is_valid(const Graph *graph, NodeId block)
{
    NodeId holder = graph->holder[block];
    bool heads_chain = graph->kind[block] == LEAK_DEFINITE || graph->kind[block] == LEAK_GARBAGE;

    return graph->blocks[block].origin < graph->origins.count && graph->kind[block] < LEAK_KINDS &&
           (!block || graph->blocks[block].start - graph->blocks[block - 1].start >=
                          MAX(graph_size(graph, block - 1), 1)) &&
           (heads_chain
                ? holder == NO_NODE
                : holder < graph->node_count && graph_best_edge(graph, holder, block) != NO_EDGE);
}

bool graph_is_valid(const Graph *graph)
{
    for (NodeId node = 0; node < graph->node_count; node++) {
        if (!edges_are_valid(graph, node) ||
            (node < graph->block_count && !block_is_valid(graph, node)))
            return false;
    }
    return graph->node_count == graph->block_count + graph->roots.count &&
           graph->first_edge[graph->node_count] == graph->edges.count;
}
