#include "core/graph/last_losses.h"

static const Note *own_loss(const Graph *graph, NodeId block)
{
    const Note *note;

    for (unsigned i = graph_first_note(graph, block); (note = graph_note(graph, block, i)); i++) {
        if (note_is_of_loss(note->kind))
            return note;
    }
    return NULL;
}

/* An edge between two lost blocks under one top, in the list of its target. */
typedef struct {
    NodeId from;
    unsigned next; /* Its number plus one, or 0. */
} BackEdge;

typedef struct {
    unsigned *first; /* By block. */
    Table edges;
} BackEdges;

static BackEdges find_back_edges(const Graph *graph)
{
    BackEdges back = {NEW_IN(graph->arena, unsigned, graph->block_count), {.arena = graph->arena}};
    NodeId *tops = graph_chain_tops(graph);

    for (NodeId from = 0; from < graph->block_count; from++) {
        for (unsigned edge = graph->first_edge[from];
             leak_kind_is_lost(graph->kind[from]) && edge < graph->first_edge[from + 1]; edge++) {
            NodeId to = EDGE_TARGET(graph_edge(graph, edge));

            if (tops[to] == tops[from]) {
                TABLE_ADD(BackEdge, back.edges, ((BackEdge){from, back.first[to]}));
                back.first[to] = back.edges.count;
            }
        }
    }
    arena_free(graph->arena, tops);
    return back;
}

/* The top leads to every block under it, so those that lead back are its cycle. */
static const Note *latest_in_cycle(const Graph *graph, BackEdges *back, NodeId top, Array *pending,
                                   Array *rest)
{
    const Note *latest = NULL;

    for (array_add(pending, &top); array_size(pending);) {
        NodeId block = *(NodeId *)array_last(pending);
        const Note *note = own_loss(graph, block);

        array_truncate(pending, pending->count - 1);
        if (note && note->context && (!latest || note->amount < latest->amount))
            latest = note;
        if (block != top && back->first[block])
            array_add(rest, &block);
        for (unsigned *edge = &back->first[block]; *edge;) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): this edge exists. */
            const BackEdge *taken = TABLE_AT(BackEdge, back->edges, *edge - 1);

            array_add(pending, &taken->from);
            *edge = taken->next;
        }
    }
    return latest;
}

typedef struct {
    HashNode node; /* Keyed by the cycle's definitely lost block. */
    const Note *note;
    Array *rest;
} CycleLoss;

static void find_cycle_losses(const Graph *graph, HashTable *losses)
{
    BackEdges back = find_back_edges(graph);
    Array *pending = NEW_ARRAY_IN(graph->arena, NodeId);

    losses->arena = graph->arena;
    for (NodeId top = 0; top < graph->block_count; top++) {
        if (graph->kind[top] == LEAK_DEFINITE && back.first[top]) {
            CycleLoss *loss = HASH_NODE(CycleLoss, *losses, top);

            loss->rest = NEW_ARRAY_IN(graph->arena, NodeId);
            loss->note = latest_in_cycle(graph, &back, top, pending, loss->rest);
        }
    }
    arena_free(graph->arena, back.first);
    table_destroy(&back.edges);
}

static const CycleLoss *cycle_of(const Graph *graph, NodeId block)
{
    if (!graph->cycle_losses->arena)
        find_cycle_losses(graph, graph->cycle_losses);
    return hash_find(graph->cycle_losses, block);
}

const Array *rest_of_cycle(const Graph *graph, NodeId block)
{
    const CycleLoss *loss = cycle_of(graph, block);

    return loss ? loss->rest : NULL;
}

const Note *last_loss(const Graph *graph, NodeId block)
{
    const CycleLoss *loss = cycle_of(graph, block);

    return loss && loss->note ? loss->note : own_loss(graph, block);
}
