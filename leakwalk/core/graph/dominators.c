/* Lengauer and Tarjan's algorithm, in its simple form ("A fast algorithm for finding dominators in
 * a flowgraph", 1979). Vertices are numbered in depth-first order. Vertex 0 stands above all the
 * roots, and serves as "none" where it cannot be meant. */
#include "core/graph/dominators.h"

#include "core/base/progress.h"
#include "core/graph/kinds.h"

typedef struct {
    const Graph *graph;
    HoldingRule rule;
    unsigned count;
    NodeId *node;     /* By vertex, as is all that follows. */
    unsigned *parent; /* In the depth-first tree; later in the compressed forest. */
    unsigned *semi, *label, *dominator;
    unsigned *bucket; /* The first vertex waiting on this one; then the next on the same. */
    unsigned *first_predecessor, *predecessors;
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

bool edge_holds(const HoldingRule *rule, NodeId from, unsigned edge)
{
    NodeId target = EDGE_TARGET(graph_edge(rule->graph, edge));
    const Root *root = graph_root(rule->graph, from);

    if (rule->graph->kind[target] == LEAK_REACHABLE &&
        (!graph_edge_is_sure(rule->graph, edge) ||
         (!root && rule->graph->kind[from] != LEAK_REACHABLE)))
        return false;

    return !(root && root->kind >= ROOT_STACK && rule->is_global[target]);
}

/* The target of an edge, or NO_NODE if the edge does not count. */
static NodeId counted_target(const Solver *solver, NodeId from, unsigned edge)
{
    return edge_holds(&solver->rule, from, edge) ? EDGE_TARGET(graph_edge(solver->graph, edge))
                                                 : NO_NODE;
}

/* The way back up is the parent link, and `label` holds each vertex's next edge meanwhile. */
static void number_from(Solver *solver, unsigned *vertex_of, NodeId next)
{
    const unsigned *first_edge = solver->graph->first_edge;
    unsigned vertex = 0;

    do {
        if (next != NO_NODE && !vertex_of[next]) {
            progress("numbering blocks", solver->count, solver->graph->node_count);
            solver->parent[solver->count] = vertex;
            vertex = vertex_of[next] = solver->count++;
            solver->node[vertex] = next;
            solver->label[vertex] = first_edge[next];
        }
        NodeId node = solver->node[vertex];
        if (solver->label[vertex] < first_edge[node + 1]) {
            next = counted_target(solver, node, solver->label[vertex]++);
        } else {
            next = NO_NODE;
            vertex = solver->parent[vertex];
        }
    } while (vertex);
}

/* The first pass counts, and the second fills each list from its end. */
static void list_predecessors(Solver *solver, const unsigned *vertex_of)
{
    Arena *arena = solver->graph->arena;
    const unsigned *first_edge = solver->graph->first_edge;
    unsigned *first = solver->first_predecessor = NEW_IN(arena, unsigned, solver->count + 1);

    for (int pass = 0; pass < 2; pass++) {
        for (unsigned vertex = 1; vertex < solver->count; vertex++) {
            NodeId node = solver->node[vertex];

            progress("reversing pointers", pass * solver->count + vertex, 2ULL * solver->count);
            for (unsigned edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
                NodeId target = counted_target(solver, node, edge);

                if (target != NO_NODE && pass == 0)
                    first[vertex_of[target]]++;
                else if (target != NO_NODE)
                    solver->predecessors[--first[vertex_of[target]]] = vertex;
            }
        }
        if (pass == 0) {
            for (unsigned vertex = 0; vertex < solver->count; vertex++)
                first[vertex + 1] += first[vertex];
            solver->predecessors = NEW_IN(arena, unsigned, first[solver->count]);
        }
    }
}

/* The vertex of least semidominator on the path up from `vertex` through those above `current`,
 * which are done. The path is reversed on the way up, and compressed on the way back down. */
static unsigned least_on_path(const Solver *solver, unsigned vertex, unsigned current)
{
    unsigned *parent = solver->parent;
    unsigned below = 0;

    if (vertex <= current)
        return vertex;
    while (parent[vertex] > current) {
        unsigned above = parent[vertex];

        parent[vertex] = below;
        below = vertex;
        vertex = above;
    }
    while (below) {
        unsigned next = parent[below];

        if (solver->semi[solver->label[vertex]] < solver->semi[solver->label[below]])
            solver->label[below] = solver->label[vertex];
        parent[below] = parent[vertex];
        vertex = below;
        below = next;
    }
    return solver->label[vertex];
}

static void solve(const Solver *solver)
{
    unsigned *semi = solver->semi;

    for (unsigned vertex = 0; vertex < solver->count; vertex++)
        semi[vertex] = solver->label[vertex] = vertex;
    for (unsigned vertex = solver->count; vertex-- > 0;) {
        progress("finding dominators", solver->count - vertex, solver->count);
        for (unsigned waiting = solver->bucket[vertex]; waiting;
             waiting = solver->bucket[waiting]) {
            unsigned least = least_on_path(solver, waiting, vertex);

            solver->dominator[waiting] = semi[least] < vertex ? least : vertex;
        }
        semi[vertex] = solver->parent[vertex];
        for (unsigned i = solver->first_predecessor[vertex];
             i < solver->first_predecessor[vertex + 1]; i++) {
            unsigned least = least_on_path(solver, solver->predecessors[i], vertex);

            semi[vertex] = MIN(semi[vertex], semi[least]);
        }
        solver->bucket[vertex] = solver->bucket[semi[vertex]];
        solver->bucket[semi[vertex]] = vertex;
    }
    for (unsigned vertex = 1; vertex < solver->count; vertex++) {
        if (solver->dominator[vertex] != semi[vertex])
            solver->dominator[vertex] = solver->dominator[solver->dominator[vertex]];
    }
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
                     .node = NEW_IN(graph->arena, NodeId, most),
                     .parent = NEW_IN(graph->arena, unsigned, most),
                     .label = NEW_IN(graph->arena, unsigned, most)};
    unsigned *vertex_of = solver.semi =
        NEW_IN(graph->arena, unsigned, most); /* One array serves as both in turn. */

    for (NodeId root = graph->block_count; root < graph->node_count; root++)
        number_from(&solver, vertex_of, root);
    list_predecessors(&solver, vertex_of);
    solver.dominator = NEW_IN(graph->arena, unsigned, most);
    solver.bucket = NEW_IN(graph->arena, unsigned, most);
    solve(&solver);

    void *spent[] = {solver.rule.is_global, solver.parent, solver.semi,
                     solver.label,          solver.bucket, solver.first_predecessor,
                     solver.predecessors};
    for (unsigned i = 0; i < COUNT_OF(spent); i++)
        arena_free(graph->arena, spent[i]);
    Retention retention = sum_up(&solver);
    arena_free(graph->arena, solver.node);
    arena_free(graph->arena, solver.dominator);
    return retention;
}
