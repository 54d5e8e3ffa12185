/* The builder, and the kinds and holders that it gives, against their definitions. */
#include "core/graph/sums.h"
#include "support/graphs.h"

static void check_contents(const Sketch *sketch, Graph *graph)
{
    EXPECT(graph_is_valid(graph));
    EXPECT_TEXT(transcript_of_graph(graph), transcript_of_sketch(sketch));
    EXPECT_EQUAL(graph_block_at(graph, 0), NO_NODE);
    for (NodeId id = 0; id < sketch->block_count; id++) {
        const BlockFacts *block = &sketch->nodes[id].block;
        Addr end = block->start + MAX(block->size, 1);
        bool touches = id + 1 < sketch->block_count && sketch->nodes[id + 1].block.start == end;

        EXPECT(graph_block_at(graph, block->start) == id && graph_block_at(graph, end - 1) == id);
        EXPECT_EQUAL(graph_block_at(graph, end), touches ? id + 1 : NO_NODE);
    }
}

TEST(a_graph_gives_back_all_that_it_was_given)
{
    each_random_graph(check_contents);
}

TEST(a_damaged_graph_is_not_valid)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1>1 2 3 g>0");
    Graph *graph = sketch_build(&sketch, &arena);

    EXPECT_NOTICED(graph_is_valid(graph), graph->holder[1], 2);
    EXPECT_NOTICED(graph_is_valid(graph), graph->kind[1], LEAK_DEFINITE);
    EXPECT_NOTICED(graph_is_valid(graph), graph->blocks[0].size, 0x1001);
    EXPECT_NOTICED(graph_is_valid(graph), *TABLE_AT(Edge, graph->edges, 0), 1 | EDGE_LOOSE);
}

/* Those of `from`, and the nodes of `within` that they point at. */
static NodeSet step_from(const Sketch *sketch, NodeSet from, NodeSet within, bool only_firm)
{
    NodeSet to = 0;

    for (NodeId id = 0; id < sketch->node_count; id++) {
        for (unsigned i = 0; SET_HAS(from, id) && i < sketch->nodes[id].count; i++) {
            if (sketch->nodes[id].pointers[i].is_firm || !only_firm)
                to |= NODE_BIT(sketch->nodes[id].pointers[i].target);
        }
    }
    return from | (to & within);
}

static NodeSet reach(const Sketch *sketch, NodeSet from, NodeSet within, bool only_firm)
{
    for (NodeSet before = 0; before != from;)
        from = step_from(sketch, before = from, within, only_firm);
    return from;
}

static NodeSet roots_of(const Sketch *sketch, RootKind first, RootKind last)
{
    NodeSet roots = 0;

    for (NodeId id = sketch->block_count; id < sketch->node_count; id++) {
        if (sketch->nodes[id].root.kind >= first && sketch->nodes[id].root.kind <= last)
            roots |= NODE_BIT(id);
    }
    return roots;
}

/* It heads a leak if it is the lowest of those that lead to it, and leads back to them all. */
static bool is_head(const Sketch *sketch, NodeSet lost, NodeId block)
{
    NodeSet below = reach(sketch, NODE_BIT(block), lost, false);

    for (NodeId other = 0; other < sketch->block_count; other++) {
        if (SET_HAS(lost, other) && SET_HAS(reach(sketch, NODE_BIT(other), lost, false), block) &&
            (other < block || !SET_HAS(below, other)))
            return false;
    }
    return true;
}

static void check_kinds(const Sketch *sketch, Graph *graph)
{
    NodeSet roots = roots_of(sketch, ROOT_GLOBAL, ROOT_REGISTERS);
    NodeSet reachable = reach(sketch, roots, ~0ULL, true);
    NodeSet held = reach(sketch, roots, ~0ULL, false);
    NodeSet lost = ~held;

    for (NodeId id = 0; id < sketch->block_count; id++)
        lost &= sketch->nodes[id].block.origin.is_collectable ? ~NODE_BIT(id) : ~0ULL;
    for (NodeId id = 0; id < sketch->block_count; id++)
        EXPECT_EQUAL(graph->kind[id], SET_HAS(reachable, id)      ? LEAK_REACHABLE
                                      : SET_HAS(held, id)         ? LEAK_POSSIBLE
                                      : !SET_HAS(lost, id)        ? LEAK_GARBAGE
                                      : is_head(sketch, lost, id) ? LEAK_DEFINITE
                                                                  : LEAK_INDIRECT);
}

TEST(leak_kinds_agree_with_their_definition)
{
    each_random_graph(check_kinds);
}

static void expect_shortest(const Sketch *sketch, NodeId block, NodeId top, unsigned length)
{
    RootKind kind = sketch->nodes[top].root.kind;
    NodeSet near = roots_of(sketch, kind, kind);

    EXPECT(!kind || !SET_HAS(reach(sketch, roots_of(sketch, 0, kind - 1), ~0ULL, true), block));
    while (--length)
        near = step_from(sketch, near, ~0ULL, true);
    EXPECT(!SET_HAS(near, block));
}

static void check_holders(const Sketch *sketch, Graph *graph)
{
    const NodeId *tops = graph_chain_tops(graph);

    for (NodeId block = 0; block < sketch->block_count; block++) {
        bool is_reachable = graph->kind[block] == LEAK_REACHABLE;
        unsigned length = 0;
        NodeId top = block;

        for (; top < sketch->block_count && graph->holder[top] != NO_NODE;
             top = graph->holder[top]) {
            EXPECT(
                SET_HAS(step_from(sketch, NODE_BIT(graph->holder[top]), ~0ULL, is_reachable), top));
            EXPECT(++length <= sketch->block_count);
        }
        EXPECT_EQUAL(tops[block], top);
        EXPECT_EQUAL(top >= sketch->block_count, graph->kind[block] <= LEAK_POSSIBLE);
        if (is_reachable)
            expect_shortest(sketch, block, top, length);
    }
}

TEST(a_chain_is_the_shortest_from_the_most_trusted_kind_of_root)
{
    each_random_graph(check_holders);
}

static void check_sums(const Sketch *sketch, Graph *graph)
{
    g_autoptr(Array) whole = graph_usage(graph);
    Profile profile = {0};
    Long bytes[LEAK_KINDS] = {0};
    Long sum = 0;

    graph_add_leak_kinds(graph, &profile);
    for (NodeId id = 0; id < sketch->block_count; id++) {
        const BlockFacts *block = &sketch->nodes[id].block;

        bytes[graph->kind[id]] += block->origin.is_ignored ? 0 : (Long)block->size;
    }
    for (unsigned kind = 0; kind < LEAK_KINDS; sum += bytes[kind++])
        EXPECT_EQUAL(usage_total(profile.measures[MEASURE_FIRST_KIND + kind]).bytes, bytes[kind]);
    EXPECT_EQUAL(usage_total(whole).bytes, sum);
    profile_destroy(&profile);
}

TEST(the_usages_of_the_kinds_leave_out_ignored_blocks)
{
    each_random_graph(check_sums);
}
