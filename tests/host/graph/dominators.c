/* Dominators, against taking each node away in turn, and the answers that are made of them. */
#include "core/graph/dominators.h"
#include "core/answers/retainers.h"
#include "core/answers/retention_tree.h"
#include "support/graphs.h"

static bool is_held_by_global(const Sketch *sketch, const Graph *graph, NodeId node)
{
    if (graph->kind[node] != LEAK_REACHABLE)
        return false;
    while (node < sketch->block_count)
        node = graph->holder[node];
    return sketch->nodes[node].root.kind < ROOT_STACK;
}

static bool counts(const Sketch *sketch, const Graph *graph, NodeId from, const Pointer *pointer)
{
    bool is_root = from >= sketch->block_count;
    bool is_sure = pointer->is_firm && (is_root || graph->kind[from] == LEAK_REACHABLE);

    if (is_root && sketch->nodes[from].root.kind >= ROOT_STACK &&
        is_held_by_global(sketch, graph, pointer->target))
        return false;
    return is_sure || graph->kind[pointer->target] != LEAK_REACHABLE;
}

static NodeSet held_without(const Sketch *sketch, const NodeSet *targets, NodeSet gone)
{
    NodeSet held = (NODE_BIT(sketch->node_count) - NODE_BIT(sketch->block_count)) & ~gone;

    for (NodeSet before = 0; before != held;) {
        before = held;
        for (NodeId id = 0; id < sketch->node_count; id++)
            held |= SET_HAS(held, id) ? targets[id] & ~gone : 0;
    }
    return held;
}

static Share sum_of(const Sketch *sketch, NodeSet nodes)
{
    Share sum = {0};

    for (NodeId id = 0; id < sketch->block_count; id++) {
        if (SET_HAS(nodes, id) && !sketch->nodes[id].block.origin.is_ignored) {
            sum.bytes += (Long)sketch->nodes[id].block.size;
            sum.blocks++;
        }
    }
    return sum;
}

static void check_retention(const Sketch *sketch, Graph *graph)
{
    Retention retention = retention_compute(graph);
    NodeSet targets[SKETCH_MOST_NODES] = {0};
    NodeSet retained[SKETCH_MOST_NODES];

    for (NodeId id = 0; id < sketch->node_count; id++) {
        for (const Pointer *one = sketch->nodes[id].pointers;
             one < sketch->nodes[id].pointers + sketch->nodes[id].count; one++)
            targets[id] |= counts(sketch, graph, id, one) ? NODE_BIT(one->target) : 0;
    }
    NodeSet held = held_without(sketch, targets, 0);
    for (NodeId id = 0; id < sketch->node_count; id++) {
        retained[id] = held & ~held_without(sketch, targets, NODE_BIT(id));
        EXPECT_EQUAL(retention.bytes[id], sum_of(sketch, retained[id]).bytes);
        EXPECT_EQUAL(retention.blocks[id], sum_of(sketch, retained[id]).blocks);
    }
    for (NodeId id = 0; id < sketch->node_count; id++) {
        NodeId nearest = NO_NODE;

        for (NodeId other = 0; other < sketch->node_count; other++) {
            if (other != id && SET_HAS(retained[other], id) &&
                (nearest == NO_NODE || SET_HAS(retained[nearest], other)))
                nearest = other;
        }
        EXPECT_EQUAL(retention.dominator[id], nearest);
    }
}

TEST(a_node_retains_all_that_would_be_lost_without_it)
{
    each_random_graph(check_retention);
}

static void check_totals(const Sketch *sketch, Graph *graph)
{
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, SKETCH_MOST_NODES);
    Xtree tree = retention_tree(graph, &retention, one_in(2));
    Long bytes = retainers.shared.bytes;
    NodeSet held = 0;

    for (NodeId id = 0; id < sketch->block_count; id++)
        held |= graph->kind[id] <= LEAK_POSSIBLE ? NODE_BIT(id) : 0;
    for (size_t i = 0; i < array_size(retainers.roots); i++)
        bytes += ARRAY_AT(Retainer, retainers.roots, i)->retained.bytes;
    EXPECT_EQUAL(bytes, sum_of(sketch, held).bytes);
    EXPECT_TEXT(text_share(usage_total(tree.measures[0].usage)), text_share(sum_of(sketch, held)));
}

TEST(retainers_and_their_tree_account_for_every_held_block)
{
    each_random_graph(check_totals);
}

TEST(retainers_name_roots_and_blocks)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1>1 1>2 2/100 3/7 g>0>3 t>3");
    const Graph *graph = sketch_build(&sketch, &arena);
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, 5);

    EXPECT_TEXT(PRINTED(retainers_print, graph, &retainers),
                "Roots, by what they alone retain:\n"
                "           132 B in 3 blocks by table (global)\n"
                "             7 B in 1 block shared by several roots\n"
                "Blocks, by what they retain besides themselves:\n"
                "           116 B in 2 blocks by 16 B at 0x1000 from f1 (a.c:1)\n");
}
