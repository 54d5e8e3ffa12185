#include "core/graph/kinds.h"

#include "core/base/progress.h"
#include "core/graph/offsets.h"
#include "core/model/pools.h"

enum { UNSEEN = LEAK_GARBAGE + 1, SEEN };

/* Breadth-first, so that each block is first met by a shortest chain. */
typedef struct {
    Graph *graph;
    NodeId *queue;
    unsigned head, tail;
    ULong visits;
} Search;

typedef struct {
    uint8_t from, to; /* Blocks of the one kind become the other. */
    bool takes_loose;
} Marking;

static void visit_targets(Search *search, NodeId node, Marking marking)
{
    Graph *graph = search->graph;

    for (unsigned i = graph->first_edge[node]; i < graph->first_edge[node + 1]; i++) {
        NodeId target = EDGE_TARGET(graph_edge(graph, i));

        if (graph->kind[target] == marking.from &&
            (marking.takes_loose || graph_edge_is_sure(graph, i))) {
            graph->kind[target] = marking.to;
            graph->holder[target] = node;
            search->queue[search->tail++] = target;
        }
    }
}

/* Each step from a node to its targets' kinds misses the cache, so start each for a later node. */
static void look_ahead(const Search *search)
{
    enum { STEP = 8 };
    const Graph *graph = search->graph;
    const NodeId *later = &search->queue[search->head];

    if (search->tail - search->head <= 3 * STEP)
        return;
    __builtin_prefetch(&graph->first_edge[later[3 * STEP]]);
    if (graph->first_edge[later[2 * STEP]] < graph->edges.count)
        __builtin_prefetch(TABLE_AT(Edge, graph->edges, graph->first_edge[later[2 * STEP]]));
    unsigned first = graph->first_edge[later[STEP]];
    for (unsigned i = first; i < MIN(graph->first_edge[later[STEP] + 1], first + 4); i++) {
        __builtin_prefetch(&graph->kind[EDGE_TARGET(graph_edge(graph, i))]);
        __builtin_prefetch(&graph->holder[EDGE_TARGET(graph_edge(graph, i))]);
    }
}

static void spread(Search *search, Marking marking)
{
    for (; search->head < search->tail; search->head++) {
        look_ahead(search);
        progress("following pointers", ++search->visits, search->graph->block_count);
        visit_targets(search, search->queue[search->head], marking);
    }
}

static void visit_roots(Search *search, RootKind kind, Marking marking)
{
    for (NodeId node = search->graph->block_count; node < search->graph->node_count; node++) {
        if (graph_root(search->graph, node)->kind == kind)
            visit_targets(search, node, marking);
    }
}

/* They come first, since the interpreter's own globals have stale pointers. Modules' variables go
 * together. Then each local has its turn, since inner functions have only been lent their data. */
static void visit_pythons_variables(Search *search, Marking marking)
{
    for (NodeId node = search->graph->block_count; node < search->graph->node_count; node++) {
        const Root *root = graph_root(search->graph, node);

        if (root_is_pythons_local(root))
            spread(search, marking);
        if (root_is_pythons(root))
            visit_targets(search, node, marking);
    }
    spread(search, marking);
}

static void mark_held(Search *search)
{
    const Marking sure = {UNSEEN, LEAK_REACHABLE, false};
    const Marking loose = {UNSEEN, LEAK_POSSIBLE, true};

    visit_pythons_variables(search, sure);
    for (RootKind kind = ROOT_GLOBAL; kind <= ROOT_REGISTERS; kind++) {
        visit_roots(search, kind, sure);
        spread(search, sure);
    }
    for (RootKind kind = ROOT_GLOBAL; kind <= ROOT_REGISTERS; kind++)
        visit_roots(search, kind, loose);
    search->head = 0;
    spread(search, loose);
}

static void claim(Search *search, NodeId head, Marking marking)
{
    search->graph->holder[head] = NO_NODE;
    search->queue[0] = head;
    search->head = 0;
    search->tail = 1;
    spread(search, marking);
}

/* A pool keeps its blocks, and so all that they lead to. */
static void mark_kept_by_pools(Search *search)
{
    Graph *graph = search->graph;

    search->head = search->tail = 0;
    for (NodeId node = 0; node < graph->block_count; node++) {
        if (graph->kind[node] == LEAK_GARBAGE)
            search->queue[search->tail++] = node;
    }
    spread(search, (Marking){UNSEEN, LEAK_GARBAGE, true});
    while (search->tail)
        graph->holder[search->queue[--search->tail]] = NO_NODE;
}

/* Going up, each block that no lower one leads to is a candidate for a head. So no candidate leads
 * to a higher one, and going down, each that is still unclaimed has nothing lost that leads to it.
 */
static void mark_lost(Search *search)
{
    Graph *graph = search->graph;

    for (NodeId node = 0; node < graph->block_count; node++) {
        if (graph->kind[node] == UNSEEN && graph_origin(graph, node)->is_collectable) {
            graph->kind[node] = LEAK_GARBAGE;
            graph->holder[node] = NO_NODE;
        }
    }
    if (pools_are_in_use)
        mark_kept_by_pools(search);
    for (NodeId node = 0; node < graph->block_count; node++) {
        if (graph->kind[node] == UNSEEN) {
            graph->kind[node] = SEEN;
            claim(search, node, (Marking){UNSEEN, SEEN, true});
        }
    }
    for (NodeId node = graph->block_count; node-- > 0;) {
        if (graph->kind[node] == SEEN && graph->holder[node] == NO_NODE) {
            graph->kind[node] = LEAK_DEFINITE;
            claim(search, node, (Marking){SEEN, LEAK_INDIRECT, true});
        }
    }
}

static Search start_search(Graph *graph, NodeId *queue)
{
    graph->kind =
        memset(NEW_IN(graph->arena, uint8_t, graph->block_count), UNSEEN, graph->block_count);
    return (Search){.graph = graph, .queue = queue};
}

void kinds_assign(Graph *graph)
{
    unsigned count = graph->block_count;
    Search search = start_search(graph, NEW_IN(graph->arena, NodeId, count));

    graph->holder = NEW_IN(graph->arena, NodeId, count);
    mark_held(&search);
    if ((graph->sure_edges = offsets_find_sure(graph))) {
        graph->firm_kind = graph->kind;
        search = start_search(graph, search.queue);
        mark_held(&search);
    }
    mark_lost(&search);
    arena_free(graph->arena, search.queue);
}

Array *graph_explained_usage(const Graph *graph)
{
    Share *sums = NEW_IN(graph->arena, Share, graph->origins.count);
    Array *usage = NEW_ARRAY(Share);

    for (NodeId block = 0; graph->firm_kind && block < graph->block_count; block++) {
        if (graph_leak_kind(graph, block) != graph->kind[block]) {
            sums[graph->blocks[block].origin].bytes += (Long)graph_size(graph, block);
            sums[graph->blocks[block].origin].blocks++;
        }
    }
    for (unsigned id = 0; id < graph->origins.count; id++) {
        const Origin *origin = TABLE_AT(Origin, graph->origins, id);

        if (!origin->is_ignored)
            usage_add(usage, origin->context, sums[id].bytes, sums[id].blocks);
    }
    arena_free(graph->arena, sums);
    return usage;
}
