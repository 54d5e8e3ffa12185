/* Folding, chains and cycles. */
#include "core/answers/chain_text.h"
#include "core/answers/retainers.h"
#include "core/answers/why.h"
#include "core/graph/cycles.h"
#include "support/graphs.h"
#include "support/host.h"

static const Call *likeness_of(const Sketch *sketch, NodeId block)
{
    return context_call(sketch->nodes[block].block.origin.context);
}

/* Spells the links of a chain from its top. A like block takes the chain back to its first. */
static const char *folded_path(const Sketch *sketch, const Graph *graph, NodeId node)
{
    if (node >= sketch->block_count)
        return text_format("root %u", node);
    const char *above = graph->holder[node] == NO_NODE
                            ? text_format("kind %u", graph->kind[node])
                            : folded_path(sketch, graph, graph->holder[node]);
    const char *class = sketch->nodes[node].block.origin.class ?: "";
    const char *step = text_format("<%u %s>", likeness_of(sketch, node)->id, class);
    const char *like = strstr(above, step);

    return text_format("%s%s", like ? text_intern_part(above, like - above) : above, step);
}

static void check_folding(const Sketch *sketch, Graph *graph)
{
    Folding folding = folding_start(graph, graph->holder);
    const char *paths[SKETCH_MOST_NODES];

    for (NodeId id = 0; id < sketch->node_count; id++) {
        LinkId link = folding_link_of(&folding, id);
        LinkId parent = folding_link(&folding, link)->parent;

        EXPECT(parent == NO_LINK || parent < link);
        paths[id] = folded_path(sketch, graph, id);
        for (NodeId other = 0; other < id; other++)
            EXPECT_EQUAL(folding_link_of(&folding, other) == link, paths[other] == paths[id]);
    }
    folding_destroy(&folding);
}

TEST(blocks_share_a_link_when_their_folded_chains_are_the_same)
{
    each_random_graph(check_folding);
}

static void expect_sound_link(const ChainLink *link)
{
    Share total = usage_total(link->usage);

    EXPECT(link->count > 0 && total.bytes == (Long)link->bytes &&
           total.blocks == (Long)link->count);
}

static Array *choice_of_some(const Graph *graph, unsigned one_in_so_many)
{
    Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId id = 0; id < graph->block_count; id++) {
        if (one_in(one_in_so_many))
            array_add(blocks, &id);
    }
    return blocks;
}

static void check_chains(const Sketch *sketch, Graph *graph)
{
    ChainFinder finder = chain_finder(graph);
    const Array *blocks = choice_of_some(graph, 2);
    Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
    Share sum = chains_find(chains, &finder, blocks, (ChainStyle){.most_chains = random_bits(4)});

    for (size_t i = 0; i < array_size(chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, chains, i);

        EXPECT(i == 0 || chain[-1].held.bytes >= chain->held.bytes);
        EXPECT_EQUAL(chain->has_root, chain->kind <= LEAK_POSSIBLE);
        expect_sound_link(&chain->held);
        for (size_t step = 0; step < array_size(chain->links); step++)
            expect_sound_link(ARRAY_AT(ChainLink, chain->links, step));
        EXPECT_LIKE(PRINTED(chain_print, chain, NULL), "* B in *\n");
        sum.bytes += (Long)chain->held.bytes;
        sum.blocks += (Long)chain->held.count;
    }
    for (size_t i = 0; i < array_size(blocks); i++)
        sum.bytes -= (Long)sketch->nodes[*ARRAY_AT(NodeId, blocks, i)].block.size;
    EXPECT(sum.bytes == 0 && sum.blocks == (Long)array_size(blocks));
    chain_finder_destroy(&finder);
}

TEST(chains_account_for_every_block_in_question)
{
    each_random_graph(check_chains);
}

static void check_single_chains(const Sketch *sketch, Graph *graph)
{
    ChainFinder finder = chain_finder(graph);

    finder.chain_number = 250; /* It wraps. */
    for (NodeId block = 0; block < sketch->block_count; block++) {
        Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);
        Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
        ULong bytes = 0;
        NodeId top = graph->holder[block];

        array_add(blocks, &block);
        chains_find(chains, &finder, blocks, (ChainStyle){.most_chains = 1});
        const Chain *chain = ARRAY_AT(Chain, chains, 0);
        for (; top < sketch->block_count; top = graph->holder[top])
            bytes += sketch->nodes[top].block.size;
        for (size_t i = 0; i < array_size(chain->links); i++)
            bytes -= ARRAY_AT(ChainLink, chain->links, i)->bytes;
        EXPECT(bytes == 0 && chain->kind == graph->kind[block]);
        EXPECT(top == NO_NODE ? !chain->has_root
                              : chain->root.root.kind == sketch->nodes[top].root.kind);
    }
}

TEST(one_blocks_chain_has_exactly_its_holders)
{
    each_random_graph(check_single_chains);
}

static void check_cycles(const Sketch *sketch, Graph *graph)
{
    Folding folding = folding_start(graph, graph->holder);
    Cycles cycles = cycles_find(&folding);
    const NodeId *tops = graph_chain_tops(graph);
    const Array *all = choice_of_some(graph, 1);
    const Array *found = cycles_under(&cycles, all);
    NodeSet heads = 0;
    Share wanted = {0};
    ULong count = 0;

    for (NodeId id = 0; id < sketch->block_count; id++) {
        for (const Pointer *one = sketch->nodes[id].pointers;
             one < sketch->nodes[id].pointers + sketch->nodes[id].count; one++) {
            if (one->target == tops[id] && graph->kind[tops[id]] == LEAK_DEFINITE &&
                (one->target != id || one->is_firm))
                heads |= NODE_BIT(tops[id]);
        }
    }
    for (NodeId id = 0; id < sketch->block_count; id++) {
        if (SET_HAS(heads, tops[id]) && !sketch->nodes[id].block.origin.is_ignored)
            wanted.bytes += (Long)sketch->nodes[id].block.size;
    }
    for (size_t i = 0; i < array_size(found); i++) {
        wanted.bytes -= ARRAY_AT(LostCycle, found, i)->hanging.bytes;
        count += ARRAY_AT(LostCycle, found, i)->count;
    }
    EXPECT(wanted.bytes == 0 && count == (ULong)__builtin_popcountll(heads));
    EXPECT_EQUAL(array_size(cycles_under(&cycles, all)), 0);
}

TEST(every_leak_that_leads_back_to_its_head_is_a_cycle)
{
    each_random_graph(check_cycles);
}

static const Explanation *explain(Arena *arena, const char *text, const char *function)
{
    Sketch sketch = sketch_of(text);
    Question question = {ABOUT_FUNCTION, .function = function};

    return ARRAY_AT(Explanation, why_answer(sketch_build(&sketch, arena), &question), 0);
}

TEST(cycles_have_one_shape_wherever_they_are_entered)
{
    g_auto(Arena) arena = {0};

    EXPECT_TEXT(PRINTED(cycles_print, explain(&arena, "1>1 2>0>2 3/5 2>4 2>5 1>3", "*")->cycles),
                "85 B in 6 blocks hang on 2 lost cycles of\n"
                "  16 B from f1 (a.c:1)\n  -> 16 B from f2 (a.c:2)\n  -> back to the first\n");
}

TEST(cycles_in_different_orders_have_different_shapes)
{
    g_auto(Arena) arena = {0};

    EXPECT_EQUAL(array_size(explain(&arena, "1>1 2>2 3>0 1>4 3>5 2>3", "*")->cycles), 2);
}

TEST(a_run_in_a_cycle_has_a_size_only_if_all_its_blocks_do)
{
    g_auto(Arena) arena = {0};

    EXPECT_LIKE(PRINTED(cycles_print, explain(&arena, "1/16>1 1/100>0", "*")->cycles),
                "*\n  116 B in 2 blocks from f1*");
}

TEST(a_short_cut_joins_the_full_chain)
{
    g_auto(Arena) arena = {0};
    const Array *chains = explain(&arena, "1>1>2 2/20 2/20 2/8 g>0>3", "f2")->chains;

    EXPECT_EQUAL(array_size(chains), 1);
    EXPECT_TEXT(PRINTED(chain_print, ARRAY_AT(Chain, chains, 0), NULL),
                "48 B in 3 blocks from f2 (a.c:2), held by\n"
                "  table (global)\n  -> 16 B from f1 (a.c:1)\n");
    EXPECT_EQUAL(ARRAY_AT(Chain, chains, 0)->held.size, 0);
}

static const char *walk_a_list(Arena *arena, unsigned count)
{
    const Graph *graph = graph_of_list(arena, count);
    Question question = {ABOUT_ADDRESS, .address = graph->blocks[count - 1].start};
    Retention retention = retention_compute(graph);

    EXPECT_EQUAL(retainers_find(graph, &retention, 1).blocks->count, 1);
    EXPECT_EQUAL(retention.blocks[1], count - 1);
    return PRINTED(why_print, graph, &question);
}

/* Recursion would overflow the stack, and a quadratic step would take minutes. */
TEST(a_long_list_is_one_link)
{
    g_auto(Arena) arena = {0};

    EXPECT_TEXT(walk_a_list(&arena, 200001),
                "16 B in 1 block from f1 (a.c:1), held by\n"
                "  list (global)\n  -> 200,000 x 16 B from f1 (a.c:1)\n");
    EXPECT(host.chances > 10);
}

TEST(a_walk_that_gives_up_at_any_allocation_leaves_no_trace)
{
    static Arena arena;
    static unsigned failing;
    const char *answer = walk_a_list(&arena, 3000);

    arena_clear(&arena);
    for (; arena.failing_allocation = ++failing, WHY_STOPPED(walk_a_list(&arena, 3000));
         arena_clear(&arena))
        EXPECT_TEXT(host.reason, "there is not enough memory");
    arena_clear(&arena);
    EXPECT(failing > 50 && host.mapped_bytes == 0);
    EXPECT_TEXT(walk_a_list(&arena, 3000), answer);
}
