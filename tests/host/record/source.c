/* Reading a function's source for its way out. */
#include "core/base/text.h"
#include "record/track/source/cases.h"
#include "record/track/source/source_fields.h"
#include "record/track/source/source_stores.h"
#include "record/track/source/source_ways.h"
#include "support/host.h"

static bool is_that_line(unsigned line, const void *data)
{
    return line == *(const unsigned *)data;
}

static Array *tokens_with_code_on(Arena *arena, const char *text, unsigned line)
{
    return tokens_of(arena, text, (CodeLines){is_that_line, &line});
}

static bool has_tokens(const char *text, unsigned line_with_code, const char *expected)
{
    Arena arena = {0};
    const Array *tokens = tokens_with_code_on(&arena, text, line_with_code);
    Buffer all = buffer_start();

    for (const Token *token = array_at(tokens, 0); token->length; token++)
        print(&all.out, "%u:%.*s ", token->line, (int)token->length, token->start);
    arena_clear(&arena);
    return !strcmp(text_finish(&all), expected);
}

TEST(comments_and_literals_hide_no_tokens_and_give_none)
{
    EXPECT(has_tokens("a /* } \n */ '}' // b \\\n c\n\"\\\"}\" 1'000 R\"(\n})\" d::e", 0,
                      "1:a 2:'}' 4:\"\\\"}\" 4:1'000 4:R\"(\n})\" 5:d 5::: 5:e "));
    EXPECT(has_tokens("#define A { \\\r\n }\r\nb", 0, "3:b "));
}

TEST(the_branch_of_an_if_that_has_code_is_kept)
{
    static const char text[] = "#if 0\na\n#elif B\nb\n#else\nc\n#endif\nd";

    EXPECT(has_tokens(text, 6, "6:c 8:d "));
    EXPECT(has_tokens(text, 2, "2:a 8:d "));
    EXPECT(has_tokens(text, 0, "4:b 8:d "));
}

static const char function[] = "struct s { int a; };\n"
                               "int f(char *p, int n) {\n"
                               "    each(item, list) {\n"
                               "        if (n) continue;\n"
                               "        else if (g(n))\n" /* 5 */
                               "            break;\n"
                               "    }\n"
                               "    do n--; while (n);\n"
                               "    switch (n) {\n"
                               "    case ONE: case 2:\n" /* 10 */
                               "        n++;\n"
                               "        break;\n"
                               "    case 'a':\n"
                               "        goto out;\n"
                               "    }\n" /* 15 */
                               "    n++;\n"
                               "out:\n"
                               "    return n;\n"
                               "}\n";

static unsigned line_after(const Statement *body, unsigned line, unsigned number)
{
    const Statement *next = statement_successor(outline_at(body, line), number);

    return next ? next->first->line : 0;
}

TEST(each_jump_goes_where_the_language_says)
{
    Arena arena = {0};
    const Statement *body = outline_around(&arena, tokens_with_code_on(&arena, function, 0), 9);

    EXPECT(line_after(body, 3, 1) == 8 && line_after(body, 4, 1) == 5);
    EXPECT(line_after(body, 5, 1) == 7 && line_after(body, 6, 0) == 8);
    EXPECT(line_after(body, 9, 2) == 13 && line_after(body, 9, 3) == 16);
    EXPECT(line_after(body, 12, 0) == 16 && line_after(body, 14, 0) == 17);
    EXPECT(!line_after(body, 18, 0) && !line_after(body, 9, 4));
    EXPECT(!statement_next_jump(outline_at(body, 3)));
    EXPECT(statement_next_jump(outline_at(body, 16)) == outline_at(body, 18));
    arena_clear(&arena);
}

static bool find_one(const Token *name, Long *value, const void *is_known)
{
    *value = 1;
    return is_known && token_is(name, "ONE");
}

TEST(a_value_chooses_its_arm_and_an_unknown_name_chooses_none)
{
    Arena arena = {0};
    const Statement *chooser =
        outline_at(outline_around(&arena, tokens_with_code_on(&arena, function, 0), 9), 9);
    Constants known = {find_one, &arena};

    EXPECT(cases_arm_for(chooser, 1, 4, known).way_out == 12);
    EXPECT(cases_arm_for(chooser, 2, 4, known).way_out == 12);
    EXPECT(cases_arm_for(chooser, 'a', 1, known).way_out == 14);
    EXPECT(cases_arm_for(chooser, 7, 4, known).way_out == 15);
    EXPECT(cases_arm_for(chooser, 7, 4, (Constants){find_one, NULL}).way_out == 0);
    arena_clear(&arena);
}

static StorePlace place_in(const char *statements, unsigned line)
{
    Arena arena = {0};
    const Array *tokens = tokens_with_code_on(&arena, text_format("f() {\n%s}", statements), 0);
    StorePlace place = source_stores_place(outline_around(&arena, tokens, line), line);

    arena_clear(&arena);
    return place;
}

TEST(an_overwritten_pointer_is_released_before_both_arms_or_after_its_copys_last_use)
{
    static const char two_arms[] = "if (n)\n a->b = 0;\nelse\n a->b = g();\nh();\n";
    static const char saved[] = "old = *p;\n*p = g();\nh(old);\nh();\nh();\n";
    static const char used[] = "old = *p;\nh(old);\n*p = g();\nh();\n";
    static const char unlinked[] =
        "if (a)\n a->next = b->next;\nelse\n c = b->next;\nh(b);\nh();\n";

    EXPECT(place_in(two_arms, 5).line == 2 && !place_in(two_arms, 5).is_kept);
    EXPECT(place_in(saved, 3).line == 5 && place_in(saved, 3).is_kept);
    EXPECT(!place_in(used, 4).line);
    EXPECT(place_in(unlinked, 3).line == 7 && !place_in("a->b = c->b;\nh();\n", 2).line);
}

TEST(a_destructor_frees_its_struct_last_unless_it_hands_that_on)
{
    static const char text[] = "f(s) {\nif (s->a) g(n, s->a);\ng(s->b);\nh(n);\nreturn;\n"
                               "g(s->c);\nfree(s);\n}";
    Arena arena = {0};
    const Statement *body = outline_around(&arena, tokens_with_code_on(&arena, text, 0), 2);

    EXPECT(source_fields_are_passed(body, 2) && !source_fields_are_passed(body, 4));
    EXPECT(source_fields_way_out(body, 2) == 5 && !source_fields_way_out(body, 6));
    arena_clear(&arena);
}

TEST(any_text_gives_a_line_of_its_function_or_none)
{
    static const char *const pieces[] = {
        "{",     "}",  "(",     ")",         ";",      ";",          "\n",      "\n",   "if (p)",
        "else",  "do", "while", "for (;;)",  "p = g(", "switch (n)", "case 1:", "out:", "goto out",
        "break", "p",  "&p)",   "== 0",      "return", "g(p);",      "try",     "#if",  "#else",
        "\"",    "/*", "->",    "continue;", "*",      "p = q->n;",  "char *p;"};
    unsigned answers = 0;

    for (unsigned round = 0; round < 6000; round++) {
        Arena arena = {0};
        GString *text = g_string_new("f(p) {\np = g();\n");
        HashTable lines = {.arena = &arena};

        for (unsigned count = random_below(30); count > 0; count--)
            g_string_append_printf(text, "%s ", pieces[random_below(COUNT_OF(pieces))]);
        g_string_append(text, "\n}");
        const Statement *body =
            outline_around(&arena, tokens_with_code_on(&arena, text->str, 3), 2);

        hash_number(&lines, 3 + random_below(3), NULL);
        WayFacts facts = {2 * one_in(2),        2 + random_below(3), random_below(4),
                          .is_fork = one_in(2), .passed = lines,     .releasing = lines,
                          .compiled = &lines};
        unsigned line = body ? source_way_out(&arena, body, &facts).line : 0;

        EXPECT(!line || line <= statement_last_line(body));
        EXPECT(!body || source_stores_place(body, 3).line <= statement_last_line(body));
        if (body && source_fields_are_passed(body, 3))
            EXPECT(source_fields_way_out(body, 3) <= statement_last_line(body));
        answers += line != 0;
        g_string_free(text, true);
        arena_clear(&arena);
    }
    EXPECT(answers > 100);
}
