/* Lengauer and Tarjan's semidominators ("A fast algorithm for finding dominators in a flowgraph",
 * 1979), from which the dominators follow as nearest common ancestors, as in Georgiadis's Semi-NCA.
 * Vertices are numbered in depth-first order. Vertex 0 stands above all the roots.
 *
 * A large graph's time goes to misses of the cache, so its edges are read only once. */
#include "core/graph/dominators.h"

#include "core/base/progress.h"
#include "core/graph/kinds.h"

/* An edge from a later vertex. */
typedef struct {
    unsigned from;
    unsigned next; /* The number, plus one, of another to the same vertex. */
} BackEdge;

typedef struct {
    const Graph *graph;
    HoldingRule rule;
    unsigned count;
    Table back_edges;
    NodeId *node;        /* By vertex, as is all that follows. */
    unsigned *dominator; /* At first the parent in the depth-first tree. */
    unsigned *semi;      /* At first the earliest vertex with an edge to this one. */
    unsigned *last_back_edge;
} Solver;

HoldingRule holding_rule(const Graph *graph)
{
    NodeId *tops = graph_chain_tops(graph);
    uint8_t *is_global = NEW_IN(graph->arena, uint8_t, graph->block_count);

    for (NodeId block = 0; block < graph->block_count; block++)
        is_global[block] = graph->kind[block] == LEAK_REACHABLE &&
                           graph_root(graph, tops[block])->kind < ROOT_STACK;
    arena_free(graph->arena, tops);
    return (HoldingRule){graph, is_global};
}

inline bool edge_holds(const HoldingRule *rule, NodeId from, unsigned edge)
{
    NodeId target = EDGE_TARGET(graph_edge(rule->graph, edge));
    const Root *root = graph_root(rule->graph, from);

    if (rule->graph->kind[target] == LEAK_REACHABLE &&
        (!graph_edge_is_sure(rule->graph, edge) ||
         (!root && rule->graph->kind[from] != LEAK_REACHABLE)))
        return false;

    return !(root && root->kind >= ROOT_STACK && rule->is_global[target]);
}

static void note_edge(Solver *solver, unsigned from, unsigned to)
{
    if (from < to) {
        solver->semi[to] = MIN(solver->semi[to], from);
    } else if (from > to) {
        TABLE_ADD(BackEdge, solver->back_edges, ((BackEdge){from, solver->last_back_edge[to]}));
        solver->last_back_edge[to] = solver->back_edges.count;
    }
}

/* `vertex_of` is by node, and `next_edge` by vertex. The way back up is the parent link. */
static void number_from(Solver *solver, unsigned *vertex_of, unsigned *next_edge, NodeId next)
{
    const Graph *graph = solver->graph;
    unsigned vertex = 0;

    do {
        if (next != NO_NODE && vertex_of[next]) {
            note_edge(solver, vertex, vertex_of[next]);
        } else if (next != NO_NODE) {
            progress("numbering blocks", solver->count, graph->node_count);
            solver->dominator[solver->count] = solver->semi[solver->count] = vertex;
            vertex = vertex_of[next] = solver->count++;
            solver->node[vertex] = next;
            next_edge[vertex] = graph->first_edge[next];
        }
        NodeId node = solver->node[vertex];
        unsigned edge = next_edge[vertex]++;

        next = NO_NODE;
        if (edge == graph->first_edge[node + 1])
            vertex = solver->dominator[vertex];
        else if (edge_holds(&solver->rule, node, edge))
            next = EDGE_TARGET(graph_edge(graph, edge));
    } while (vertex);
}

static void number_vertices(Solver *solver)
{
    const Graph *graph = solver->graph;
    unsigned *vertex_of = NEW_IN(graph->arena, unsigned, graph->node_count);
    unsigned *next_edge = NEW_IN(graph->arena, unsigned, graph->node_count + 1);

    for (NodeId root = graph->block_count; root < graph->node_count; root++)
        number_from(solver, vertex_of, next_edge, root);
    arena_free(graph->arena, next_edge);
    arena_free(graph->arena, vertex_of);
}

/* A vertex that is done, in a forest whose paths are compressed. */
typedef struct {
    unsigned above;
    unsigned least; /* Of the semidominators from here up to just below that one. */
} Done;

/* The least semidominator on the path up from `vertex` through those after `current`, which are
 * done. The path is reversed on the way up, and compressed on the way back down. */
static unsigned least_on_path(Done *done, unsigned vertex, unsigned current)
{
    unsigned below = 0;

    while (done[vertex].above > current) {
        unsigned above = done[vertex].above;

        done[vertex].above = below;
        below = vertex;
        vertex = above;
    }
    while (below) {
        unsigned next = done[below].above;

        done[below] = (Done){done[vertex].above, MIN(done[vertex].least, done[below].least)};
        vertex = below;
        below = next;
    }
    return done[vertex].least;
}

static void find_semidominators(const Solver *solver)
{
    Done *done = NEW_IN(solver->graph->arena, Done, solver->count);

    for (unsigned vertex = solver->count; vertex-- > 1;) {
        unsigned *semi = &solver->semi[vertex];

        progress("finding dominators", solver->count - vertex, 2ULL * solver->count);
        for (unsigned number = solver->last_back_edge[vertex]; number;) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): this edge exists. */
            const BackEdge *edge = TABLE_AT(BackEdge, solver->back_edges, number - 1);
            unsigned least = least_on_path(done, edge->from, vertex);

            *semi = MIN(*semi, least);
            number = edge->next;
        }
        done[vertex] = (Done){solver->dominator[vertex], *semi};
    }
    arena_free(solver->graph->arena, done);
}

/* A short cut up the tree of dominators. Their lengths are those of skew binary numbers' digits, so
 * that any ancestor is O(log depth) steps away. */
typedef struct {
    unsigned to, length;
} Jump;

/* A vertex's dominator is the nearest of its parent's that is not after its semidominator. */
static void find_dominators(const Solver *solver)
{
    Jump *jumps = NEW_IN(solver->graph->arena, Jump, solver->count);

    for (unsigned vertex = 1; vertex < solver->count; vertex++) {
        unsigned semi = solver->semi[vertex];
        unsigned above = solver->dominator[vertex];

        progress("finding dominators", (ULong)solver->count + vertex, 2ULL * solver->count);
        while (above > semi)
            above = jumps[above].to >= semi ? jumps[above].to : solver->dominator[above];
        solver->dominator[vertex] = above;

        Jump first = jumps[above];
        Jump second = jumps[first.to];
        jumps[vertex] = first.length == second.length ? (Jump){second.to, 2 * first.length + 1}
                                                      : (Jump){above, 1};
    }
    arena_free(solver->graph->arena, jumps);
}

/* A dominator comes before all that it dominates, so one backward pass sums the tree. */
static Retention sum_up(const Solver *solver)
{
    const Graph *graph = solver->graph;
    Retention retention = {NEW_UNSET(graph->arena, NodeId, graph->node_count),
                           NEW_IN(graph->arena, ULong, graph->node_count),
                           NEW_IN(graph->arena, unsigned, graph->node_count)};

    for (unsigned vertex = solver->count; vertex-- > 1;) {
        NodeId node = solver->node[vertex];

        retention.bytes[node] += graph_counted_size(graph, node);
        retention.blocks[node] +=
            node < graph->block_count && !graph_origin(graph, node)->is_ignored;
        if (solver->dominator[vertex]) {
            NodeId above = retention.dominator[node] = solver->node[solver->dominator[vertex]];

            retention.bytes[above] += retention.bytes[node];
            retention.blocks[above] += retention.blocks[node];
        }
    }
    return retention;
}

Retention retention_compute(const Graph *graph)
{
    unsigned most = graph->node_count + 1;
    Solver solver = {.graph = graph,
                     .rule = holding_rule(graph),
                     .count = 1,
                     .back_edges.arena = graph->arena,
                     .node = NEW_IN(graph->arena, NodeId, most),
                     .dominator = NEW_IN(graph->arena, unsigned, most),
                     .semi = NEW_IN(graph->arena, unsigned, most),
                     .last_back_edge = NEW_IN(graph->arena, unsigned, most)};

    number_vertices(&solver);
    arena_free(graph->arena, solver.rule.is_global);
    find_semidominators(&solver);
    table_destroy(&solver.back_edges);
    arena_free(graph->arena, solver.last_back_edge);
    find_dominators(&solver);
    arena_free(graph->arena, solver.semi);

    Retention retention = sum_up(&solver);
    arena_free(graph->arena, solver.node);
    arena_free(graph->arena, solver.dominator);
    return retention;
}
