#include "core/verdict/holder_choice.h"

#include "core/blame/libraries.h"
#include "core/graph/kinds.h"

bool root_is_users(const Root *root)
{
    const CodeObject *object = root->call ? root->call->object : root->object;

    if (root_is_pythons(root))
        return root->thread == ROOT_OF_SCRIPT || root->thread == ROOT_OF_SCRIPT_LOCAL;
    if (root->kind == ROOT_MAPPING || root->kind == ROOT_REGISTERS ||
        (object && object->interpreter))
        return false;
    SourceFrame frame = {.object = object};

    return !object || !(frame_is_others_code(&frame) || frame_is_standard_library(&frame));
}

/* Breadth-first, from the nodes that have been added to the queue since `head`. Gives the next. */
static size_t spread(Graph *graph, Array *queue, size_t head, bool *is_reached)
{
    for (; head < array_size(queue); head++) {
        NodeId node = *ARRAY_AT(NodeId, queue, head);

        for (unsigned edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            NodeId target = EDGE_TARGET(graph_edge(graph, edge));

            if (!is_reached[target] && graph_edge_is_sure(graph, edge)) {
                is_reached[target] = true;
                graph->holder[target] = node;
                array_add(queue, &target);
            }
        }
    }
    return head;
}

const Graph *graph_from_users_roots(const Graph *graph)
{
    Graph *copy = NEW_IN(graph->arena, Graph, 1);
    Array *queue = NEW_ARRAY_IN(graph->arena, NodeId);
    bool *is_reached = NEW_IN(graph->arena, bool, graph->block_count);

    *copy = *graph;
    copy->holder = memcpy(NEW_IN(graph->arena, NodeId, graph->block_count), graph->holder,
                          graph->block_count * sizeof(NodeId));
    for (RootKind kind = ROOT_GLOBAL; kind <= ROOT_STACK; kind++) {
        size_t head = array_size(queue);

        /* A stack's outermost frame comes first: the inner ones have only been lent the data. */
        for (NodeId node = graph->node_count; node-- > graph->block_count;) {
            if (graph_root(graph, node)->kind == kind && root_is_users(graph_root(graph, node)))
                array_add(queue, &node);
            if (kind == ROOT_STACK)
                head = spread(copy, queue, head, is_reached);
        }
        spread(copy, queue, head, is_reached);
    }
    array_delete(queue);
    arena_free(graph->arena, is_reached);
    return copy;
}

static NodeId holder_of(const Graph *graph, NodeId node)
{
    return node < graph->block_count ? graph->holder[node] : NO_NODE;
}

/* All the nodes, each before its holder. */
static Array *nodes_from_the_leaves(const Graph *graph)
{
    unsigned *waiting = NEW_IN(graph->arena, unsigned, graph->node_count);
    Array *order = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (graph->holder[block] != NO_NODE)
            waiting[graph->holder[block]]++;
    }
    for (NodeId node = 0; node < graph->node_count; node++) {
        if (!waiting[node])
            array_add(order, &node);
    }
    for (size_t i = 0; i < array_size(order); i++) {
        NodeId holder = holder_of(graph, *ARRAY_AT(NodeId, order, i));

        if (holder != NO_NODE && !--waiting[holder])
            array_add(order, &holder);
    }
    arena_free(graph->arena, waiting);
    return order;
}

/* A list's tail or a tree's branch can have any number of blocks, and is no holder of its own. */
static bool heads_a_structure(const Graph *graph, NodeId node, const unsigned *below)
{
    NodeId holder = holder_of(graph, node);

    if (holder == NO_NODE)
        return node >= graph->block_count;
    return below[holder] / 2 >= below[node] &&
           (holder >= graph->block_count ||
            graph->blocks[holder].origin != graph->blocks[node].origin);
}

/* A steady leak has twice what the second half added, or little more than that if it began late. */
static NodeId best_holder(const Graph *graph, const unsigned *below, Long added)
{
    NodeId best = NO_NODE;
    Long least_miss = added + added / 4;

    for (NodeId node = 0; node < graph->node_count; node++) {
        Long miss = MAX(below[node] - 2 * added, 2 * added - below[node]);

        if (miss < least_miss && heads_a_structure(graph, node, below)) {
            best = node;
            least_miss = miss;
        }
    }
    return best;
}

static Array *blocks_under(const Graph *graph, NodeId top, const Array *blocks, const Array *order)
{
    bool *is_under = NEW_IN(graph->arena, bool, graph->node_count);
    Array *chosen = NEW_ARRAY_IN(graph->arena, NodeId);

    for (size_t i = array_size(order); i-- > 0;) {
        NodeId node = *ARRAY_AT(NodeId, order, i);

        is_under[node] =
            node == top || (holder_of(graph, node) != NO_NODE && is_under[graph->holder[node]]);
    }
    for (size_t i = 0; i < array_size(blocks); i++) {
        if (is_under[*ARRAY_AT(NodeId, blocks, i)])
            array_add(chosen, array_at(blocks, i));
    }
    arena_free(graph->arena, is_under);
    return chosen;
}

Array *blocks_of_growing_holder(const Graph *graph, const Array *blocks, Long added)
{
    Array *order = nodes_from_the_leaves(graph);
    unsigned *below = NEW_IN(graph->arena, unsigned, graph->node_count);

    for (size_t i = 0; i < array_size(blocks); i++)
        below[*ARRAY_AT(NodeId, blocks, i)] = 1;
    for (size_t i = 0; i < array_size(order); i++) {
        NodeId node = *ARRAY_AT(NodeId, order, i);

        if (holder_of(graph, node) != NO_NODE)
            below[graph->holder[node]] += below[node];
    }
    NodeId best = best_holder(graph, below, added);
    Array *chosen = best == NO_NODE ? NULL : blocks_under(graph, best, blocks, order);

    arena_free(graph->arena, below);
    array_delete(order);
    return chosen;
}
