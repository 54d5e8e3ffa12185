/* What tracking adds to a graph. */
#include "core/answers/clues.h"
#include "core/graph/clue_tally.h"
#include "core/graph/last_losses.h"
#include "support/graphs.h"

static NodeSet reached_from(const Sketch *sketch, NodeId first, NodeSet allowed)
{
    NodeSet reached = NODE_BIT(first);

    for (unsigned round = 0; round < sketch->block_count; round++) {
        for (NodeId node = 0; node < sketch->block_count; node++) {
            for (unsigned i = 0; SET_HAS(reached, node) && i < sketch->nodes[node].count; i++)
                reached |= NODE_BIT(sketch->nodes[node].pointers[i].target) & allowed;
        }
    }
    return reached;
}

TEST(a_cycle_was_lost_where_its_last_pointer_went)
{
    unsigned by_another_block = 0;

    for (unsigned round = 0; round < 200; round++) {
        g_auto(Arena) arena = {0};
        Sketch sketch = sketch_at_random();

        sketch_track(&sketch);
        const Graph *graph = sketch_build(&sketch, &arena);
        const NodeId *tops = graph_chain_tops(graph);
        for (NodeId top = 0; top < sketch.block_count; top++) {
            NodeSet under = 0;
            NodeId latest = NO_NODE;

            for (NodeId node = 0; node < sketch.block_count; node++)
                under |=
                    tops[node] == top && graph->kind[top] == LEAK_DEFINITE ? NODE_BIT(node) : 0;
            for (NodeId node = 0; node < sketch.block_count; node++) {
                const Note *note = &sketch.nodes[node].note;

                if (SET_HAS(under, node) && sketch.nodes[node].has_note && note->context &&
                    note_is_of_loss(note->kind) &&
                    SET_HAS(reached_from(&sketch, node, under), top) &&
                    (latest == NO_NODE || note->amount < sketch.nodes[latest].note.amount))
                    latest = node;
            }
            if (latest != NO_NODE)
                EXPECT_EQUAL(last_loss(graph, top)->amount, sketch.nodes[latest].note.amount);
            by_another_block += latest != NO_NODE && latest != top;
        }
    }
    EXPECT(by_another_block > 0);
}

TEST(only_lost_blocks_say_where_and_like_lines_are_summed)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1 1 1 1 1 g>4");
    const ContextId places[] = {STACK("parse@a.c:8", "one@a.c:1"),
                                STACK("parse@a.c:8", "two@a.c:2"), STACK("evict@a.c:9"),
                                CONTEXT_UNKNOWN, STACK("held@a.c:3")};

    for (NodeId block = 0; block < COUNT_OF(places); block++) {
        sketch.nodes[block].has_note = true;
        sketch.nodes[block].note =
            (Note){places[block] ? NOTE_OVERWRITTEN : NOTE_NOT_KNOWN, .context = places[block]};
    }
    ClueTally tally = clue_tally(sketch_build(&sketch, &arena));
    for (NodeId block = 0; block < COUNT_OF(places); block++)
        clue_tally_add(&tally, block);
    EXPECT_LIKE(
        PRINTED(clues_print, clue_tally_finish(&tally, &arena), "", 0),
        "Lost in parse (a.c:8): *overwritten (2 blocks)\nLost in evict (a.c:9): *(1 block)\n"
        "Lost at a place that is not known (1 block)\n");
}
