/* Which pointers into blocks are sure, in graphs that are written out. */
#include "core/graph/dominators.h"
#include "core/graph/kinds.h"
#include "support/graphs.h"

/* A letter for each block: surely held, explained (possibly lost only to a leak check), doubtful or
 * lost. */
static const char *verdicts(const Sketch *sketch)
{
    g_auto(Arena) arena = {0};
    const Graph *graph = sketch_build(sketch, &arena);
    g_autoptr(Array) explained = graph_explained_usage(graph);
    Buffer letters = buffer_start();
    Long count = 0;

    EXPECT(graph_is_valid(graph));
    for (NodeId block = 0; block < graph->block_count; block++) {
        bool is_possible = graph_leak_kind(graph, block) == LEAK_POSSIBLE;
        bool is_held = graph_is_surely_held(graph, block);

        buffer_add(&letters, "ldse"[2 * is_held + is_possible]);
        count += is_held && is_possible;
    }
    EXPECT_EQUAL(usage_total(explained).blocks, count);
    return text_finish(&letters);
}

static const char *verdicts_of(const char *text)
{
    Sketch sketch = sketch_of(text);

    return verdicts(&sketch);
}

TEST(an_offset_is_usual_when_a_lines_blocks_share_it)
{
    EXPECT_TEXT(verdicts_of("1 1 1>3 2 g~0~1~2"), "eeee");
    EXPECT_TEXT(verdicts_of("1~1 1~2 1 g~0"), "eee");
    EXPECT_TEXT(verdicts_of("1 1 1 2 g~0~1~2~3"), "eeed");
    EXPECT_TEXT(verdicts_of("1 1 1 g~0~0~0~1"), "ddl");
    EXPECT_TEXT(verdicts_of("1~0 1~1 1~2 g~0"), "dll");
    EXPECT_TEXT(verdicts_of("1 1 1 2~0~1~2 g~0"), "dlll");
}

TEST(a_stale_pointer_makes_nothing_of_a_lost_list_sure)
{
    Sketch sketch = sketch_of("1~1 1~2 1~3 1~0 g~0");

    sketch.nodes[4].pointers[0].inside = 9;
    EXPECT_TEXT(verdicts(&sketch), "dddd");
}

TEST(scattered_pointers_are_not_usual)
{
    Sketch sketch = sketch_of("1 1 1 1 1 1 1 1 g~0~1~2~3~4~5~6~7");

    for (unsigned i = 3; i < 8; i++)
        sketch.nodes[8].pointers[i].inside = 5 + i;
    EXPECT_TEXT(verdicts(&sketch), "dddddddd");
    EXPECT_TEXT(verdicts_of("1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 g~0~1~2"),
                "dddllllllllllllllllllllll");
}

static const char *verdict_on_table(size_t buckets, size_t offset, const char *function)
{
    Sketch sketch = sketch_of("1 g~0");

    sketch.nodes[0].block.size = 8 * buckets + buckets + 16;
    sketch.nodes[0].block.origin.context = STACK(function, "main");
    sketch.nodes[1].pointers[0].inside = offset;
    return verdicts(&sketch);
}

TEST(a_lone_table_needs_its_size_or_its_name)
{
    EXPECT_TEXT(verdict_on_table(256, 8 * 256, "?"), "e");
    EXPECT_TEXT(verdict_on_table(256, 8 * 256 + 16, "hashbrown::raw::new"), "d");
    EXPECT_TEXT(verdict_on_table(16, 8 * 16, "hashbrown::raw::new"), "e");
    EXPECT_TEXT(verdict_on_table(16, 8 * 16, "?"), "d");
}

TEST(a_doubtful_pointer_shares_nothing_with_a_usual_one)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1 1 1 g~0~1~2 g~0");

    sketch.nodes[4].pointers[0].inside = 9;
    EXPECT_EQUAL(retention_compute(sketch_build(&sketch, &arena)).blocks[3], 3);
}
