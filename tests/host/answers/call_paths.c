#include "core/answers/call_paths.h"
#include "support/code.h"

/* A letter is a function. ? is an unseen callee, > unseen tail calls, and . any calls. */
static Array *path_from(const char *text)
{
    static const char gap_signs[] = "?>.";
    Array *path = NEW_ARRAY(PathStep);
    PathStep step = {0};

    for (; *text; text++) {
        if (strchr(gap_signs, *text)) {
            step.gaps |= 1 << (strchr(gap_signs, *text) - gap_signs);
            continue;
        }
        step.name = text_intern_part(text, 1);
        array_add(path, &step);
        step = (PathStep){0};
    }
    array_add(path, &step);
    return path;
}

static bool fits(const char *path, const char *entry)
{
    g_autoptr(Array) steps = path_from(path);
    g_autoptr(Array) wanted = path_from(entry);

    return call_path_fits(steps, wanted);
}

TEST(a_gap_stands_for_steps_unless_both_paths_have_it)
{
    static const struct {
        const char *one, *other;
        bool are_alike;
    } pairs[] = {{"abc", "abc", true},   {"abc", "ac", false},   {"abc", "ab", false},
                 {"abc", "a?c", true},   {"ac", "a?c", true},    {"a?c", "a?c", true},
                 {"ab?c", "a?c", false}, {"a?bc", "a?c", false}, {"a>bc", "a?c", true},
                 {"abxc", "a>c", true},  {"axc", "ab?c", false}, {"ab", "a?", true},
                 {"ab", "?", false}};

    for (unsigned i = 0; i < COUNT_OF(pairs); i++) {
        EXPECT_EQUAL(fits(pairs[i].one, pairs[i].other), pairs[i].are_alike);
        EXPECT_EQUAL(fits(pairs[i].other, pairs[i].one), pairs[i].are_alike);
    }
}

TEST(dots_in_an_entry_match_as_a_star_does_in_a_pattern)
{
    for (unsigned round = 0; round < 3000; round++) {
        const char *path = text_format("a%s", random_text("abc", 6));
        const char *entry = text_format("a%s", random_text("abc..", 5));
        g_autofree char *pattern = g_strdelimit(g_strdup(entry), ".", '*');

        EXPECT_EQUAL(fits(path, entry), g_pattern_match_simple(pattern, path));
    }
}
