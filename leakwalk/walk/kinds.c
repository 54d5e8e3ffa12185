#include "walk/kinds.h"

#include "walk/progress.h"

enum { UNSEEN = LEAK_GARBAGE + 1, SEEN };

/* Breadth-first, so that each block is first met by a shortest chain. */
typedef struct {
    Graph *graph;
    NodeId *queue;
    UInt head, tail;
} Search;

typedef struct {
    UChar from, to; /* Blocks of the one kind become the other. */
    Bool takes_loose;
} Marking;

static void visit_targets(Search *search, NodeId node, Marking marking)
{
    Graph *graph = search->graph;

    for (UInt i = graph->first_edge[node]; i < graph->first_edge[node + 1]; i++) {
        Edge edge = graph_edge(graph, i);
        NodeId target = EDGE_TARGET(edge);

        if (graph->kind[target] == marking.from && (marking.takes_loose || edge == target)) {
            graph->kind[target] = marking.to;
            graph->holder[target] = node;
            search->queue[search->tail++] = target;
        }
    }
}

static void spread(Search *search, Marking marking)
{
    for (; search->head < search->tail; search->head++) {
        progress("following pointers", search->head, search->graph->blocks.count);
        visit_targets(search, search->queue[search->head], marking);
    }
}

static void visit_roots(Search *search, RootKind kind, Marking marking)
{
    for (NodeId node = search->graph->blocks.count; node < search->graph->node_count; node++) {
        if (graph_root(search->graph, node)->kind == kind)
            visit_targets(search, node, marking);
    }
}

static void mark_held(Search *search)
{
    const Marking firm = {UNSEEN, LEAK_REACHABLE, False};
    const Marking loose = {UNSEEN, LEAK_POSSIBLE, True};

    for (RootKind kind = ROOT_GLOBAL; kind <= ROOT_REGISTERS; kind++) {
        visit_roots(search, kind, firm);
        spread(search, firm);
    }
    for (RootKind kind = ROOT_GLOBAL; kind <= ROOT_REGISTERS; kind++)
        visit_roots(search, kind, loose);
    search->head = 0;
    spread(search, loose);
}

/* Each block that no earlier one leads to is a head, until a later head turns out to lead to it. */
static void find_lost_heads(Search *search)
{
    Graph *graph = search->graph;

    for (NodeId head = 0; head < graph->blocks.count; head++) {
        if (graph->kind[head] != UNSEEN)
            continue;
        search->queue[0] = head;
        search->tail = 1;
        graph->kind[head] = SEEN;
        for (UInt i = 0; i < search->tail; i++)
            visit_targets(search, search->queue[i], (Marking){UNSEEN, SEEN, True});
        for (UInt i = 0, count = search->tail; i < count; i++)
            visit_targets(search, search->queue[i], (Marking){LEAK_DEFINITE, SEEN, True});
        graph->kind[head] = LEAK_DEFINITE;
    }
}

static void mark_lost(Search *search)
{
    Graph *graph = search->graph;

    for (NodeId node = 0; node < graph->blocks.count; node++) {
        if (graph->kind[node] == UNSEEN && graph->blocks.at[node].is_collectable) {
            graph->kind[node] = LEAK_GARBAGE;
            graph->holder[node] = NO_NODE;
        }
    }
    find_lost_heads(search);
    search->head = search->tail = 0;
    for (NodeId node = 0; node < graph->blocks.count; node++) {
        if (graph->kind[node] == LEAK_DEFINITE) {
            graph->holder[node] = NO_NODE;
            search->queue[search->tail++] = node;
            spread(search, (Marking){SEEN, LEAK_INDIRECT, True});
        }
    }
}

void kinds_assign(Graph *graph)
{
    UInt count = graph->blocks.count;
    Search search = {.graph = graph, .queue = NEW_ZEROED(NodeId, count)};

    graph->kind = VG_(memset)(NEW_ZEROED(UChar, count), UNSEEN, count);
    graph->holder = NEW_ZEROED(NodeId, count);
    mark_held(&search);
    mark_lost(&search);
    VG_(free)(search.queue);
}
