/* Questions about a graph, and the words of their answers. */
#include "core/answers/why.h"
#include "core/answers/choices.h"
#include "core/answers/inspection.h"
#include "support/graphs.h"

static const char *ask(const char *text, Question question)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of(text);

    return PRINTED(why_print, sketch_build(&sketch, &arena), &question);
}

TEST(a_chain_names_its_root_and_the_words_on_the_way)
{
    Question last = {ABOUT_ADDRESS, .address = 0x3001};

    EXPECT_TEXT(ask("1 2>0~2 3 g>0>1", last),
                "16 B in 1 block from f3 (a.c:3) [by an interior pointer], possibly lost, held by\n"
                "  table+8 (global)\n  -> 16 B from f2 (a.c:2), at +8\n");
    EXPECT_TEXT(ask("1 2>2 3", last), "16 B in 1 block from f3 (a.c:3), lost: no root reaches it\n"
                                      "  lost: 16 B from f2 (a.c:2), at +0\n");
    EXPECT_LIKE(ask("1 2 3 r>2 s>2 m>2 t>2", last), "*\n  thread 1's thread-local storage\n");
    EXPECT_LIKE(ask("1 2 3 r>2 s>2 m>2", last), "*\n  0x6000, in memory mapped by f9 (a.c:9)\n");
    EXPECT_LIKE(ask("1 2 3 r>2 s>2", last), "*\n  thread 1's stack\n");
    EXPECT_LIKE(ask("1 2 3 r>2", last), "*\n  a register of thread 1\n");
}

TEST(an_answer_about_nothing_says_so)
{
    g_autoptr(Array) shrunk = USAGE({numbered_stack(1), -5, -1});

    EXPECT_TEXT(ask("1", (Question){ABOUT_ADDRESS, .address = 0x1010}),
                "0x1010 is in no live block.\n");
    EXPECT_LIKE(ask("1", (Question){ABOUT_FUNCTION, .function = "f2\n"}), "No live*'f2\\x0a'*");
    EXPECT_LIKE(ask("1", (Question){ABOUT_LINES, 5, .growth = shrunk}), "No line holds more*");
    EXPECT_LIKE(ask("1/0", (Question){ABOUT_PICKS, .count = 5}), "Nothing is live*");
}

TEST(the_largest_lines_are_explained_and_the_smallest_chains_summed)
{
    EXPECT_LIKE(ask("1/1 1/2 1/3 1/4 1/5 1/6 2/20 3/1 g>0 g>1 g>2 g>3 g>4 g>5",
                    (Question){ABOUT_LINES, .count = 2}),
                "6 B*5 B*4 B*3 B*\n3 B more in 2 blocks on other chains\n\n"
                "20 B in 1 block from f2 (a.c:2), lost: no root reaches it\n\n");
    EXPECT_LIKE(ask("1/0 2/9", (Question){ABOUT_PICKS, .count = 7}),
                "7 of 7 picks in blocks from f2*");
}

TEST(each_byte_is_as_likely_to_be_picked_as_any_other)
{
    enum { PICKS = 10000 };
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1/1 1/0 1/7 2/50 1/2");
    Long picks[5] = {0};

    sketch.nodes[3].block.origin.is_ignored = true;
    const Array *picked = choose_at_random(sketch_build(&sketch, &arena), PICKS, 1);
    for (size_t i = 0; i < array_size(picked); i++)
        picks[*ARRAY_AT(NodeId, picked, i)]++;
    EXPECT(picks[1] == 0 && picks[3] == 0 && picks[0] + picks[2] + picks[4] == PICKS);
    EXPECT(ABS(picks[0] - PICKS / 10) < PICKS / 50 && ABS(picks[4] - PICKS / 5) < PICKS / 50);
}

static void check_choices(const Sketch *sketch, Graph *graph)
{
    g_autoptr(Array) growth = USAGE({numbered_stack(2), 1, 1});
    const Array *of_line = *ARRAY_AT(Array *, choose_lines(graph, growth, 9, 2), 0);
    const Array *of_function = choose_function(graph, "f2", 0);
    size_t in_line = 0;
    size_t in_function = 0;

    for (NodeId id = 0; id < sketch->block_count; id++) {
        const BlockFacts *block = &sketch->nodes[id].block;
        const char *stack = view_text(view_whole(block->origin.context, 0));

        if (!block->origin.is_ignored && strstr(stack, "f2"))
            EXPECT_EQUAL(*ARRAY_AT(NodeId, of_function, in_function++), id);
        if (!block->origin.is_ignored && text_starts_with(stack, "f2") && block->epoch >= 2)
            EXPECT_EQUAL(*ARRAY_AT(NodeId, of_line, in_line++), id);
    }
    EXPECT(in_line == array_size(of_line) && in_function == array_size(of_function));
}

TEST(blocks_are_chosen_by_function_or_by_line_and_age)
{
    each_random_graph(check_choices);
}

TEST(the_pointers_to_a_block_and_the_classes_are_listed)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1>0~1 2 3/8 g>0>1");

    EXPECT_LIKE(PRINTED(types_print, sketch_build(&sketch, &arena), 5), "No live block starts*");
    sketch.nodes[1].block.origin.class = sketch.nodes[2].block.origin.class = text_intern("Leaf");
    const Graph *graph = sketch_build(&sketch, &arena);
    EXPECT_TEXT(PRINTED(types_print, graph, 5), "            24 B in 2 blocks of class Leaf\n");
    EXPECT_TEXT(PRINTED(referrers_print, graph, 0x2003),
                "Pointers to 16 B at 0x2000 of class Leaf from f2 (a.c:2):\n"
                "  table+8 (global)\n  +8 in 16 B at 0x1000 from f1 (a.c:1) (to +4)\n");
    EXPECT_LIKE(PRINTED(referrers_print, graph, 0x3000), "*:\n  none, in any root or live block\n");
    EXPECT_TEXT(PRINTED(referrers_print, graph, 0x3008), "0x3008 is in no live block.\n");
}

TEST(a_stack_root_is_named_by_the_users_function_and_variable)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of("1 s>0");

    sketch.nodes[1].root.call = context_call(STACK("push@/usr/include/c++/12/vector:1|load@a.c:7"));
    sketch.nodes[1].pointers[0].variable = "items";
    EXPECT_LIKE(
        PRINTED(why_print, sketch_build(&sketch, &arena), &(Question){ABOUT_LINES, .count = 1}),
        "*\n  items, on thread 1's stack, in load (a.c:7)\n*");
}

TEST(long_answers_are_cut_and_say_how_much_is_left)
{
    g_autoptr(GString) cycle = g_string_new("1>1");
    g_autoptr(GString) crowd = g_string_new("1");
    g_auto(Arena) arena = {0};

    for (unsigned block = 1; block < 26; block++) {
        g_string_append_printf(cycle, " %u>%u", 1 + block % 2, (block + 1) % 26);
        g_string_append(crowd, " 2>0>0>0>0>0");
    }
    EXPECT_LIKE(ask(cycle->str, (Question){ABOUT_ADDRESS, .address = 0x1000}),
                "*\n  -> 6 more, and back to the first\n");
    Sketch sketch = sketch_of(crowd->str);
    EXPECT_LIKE(PRINTED(referrers_print, sketch_build(&sketch, &arena), 0x1000),
                "*\n  and 25 more\n");
}
