/* Massif's and callgrind's formats, read back by the simplest of readers. */
#include <stdio.h>
#include <stdlib.h>

#include "core/formats/callgrind.h"
#include "core/formats/heading.h"
#include "core/formats/massif.h"
#include "core/formats/xtree_file.h"
#include "support/code.h"

static const Run run = {"amd64", "program #1\n", .time_unit = TIME_BYTES};

static Array *random_usage(void)
{
    Array *usage = NEW_ARRAY(Share);

    for (unsigned left = random_bits(6); left > 0; left--)
        usage_add(usage, random_stack(), 1 + (Long)random_bits(12), 1 + random_below(3));
    return usage;
}

/* Of the stacks whose text, as from view_text, matches. */
static Long bytes_matching(const Array *usage, const char *pattern)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        bytes +=
            text_matches(view_text(view_for_files(share->context)), pattern) ? share->bytes : 0;
    }
    return bytes;
}

/* Checks a node and those under it, moves `line` past them, and gives its bytes. */
static Long take_node(char ***line, unsigned level, const char *path, const Array *usage)
{
    const char *text = *(*line)++;
    const char *function = strstr(text, ": f") ?: strstr(text, ": main");
    char *rest;

    EXPECT(strspn(text, " ") == level && text[level] == 'n');
    unsigned children = strtoul(text + level + 1, &rest, 10);
    Long bytes = strtoll(rest + 1, NULL, 10);
    if (function) {
        path = text_format("%s%s%s", path, *path ? " < " : "",
                           text_intern_part(function + 2, strcspn(function + 2, " ")));
        EXPECT(bytes >= (Long)((double)usage_total(usage).bytes * massif_threshold / 100));
    }
    if (function || level == 0)
        EXPECT_EQUAL(bytes, bytes_matching(usage, text_brief("%s*", path)));
    Long left = bytes;
    for (Long before = bytes; children > 0; children--) {
        Long child = take_node(line, level + 1, path, usage);

        EXPECT(child <= before);
        left -= before = child;
    }
    EXPECT(left == 0 || left == bytes);
    return bytes;
}

TEST(each_node_of_massifs_tree_sums_the_stacks_that_it_starts)
{
    for (unsigned round = 0; round < 60; round++) {
        g_autoptr(Array) usage = random_usage();
        Xtree xtree = {{{"cur", "live", usage}}, .count = 1};

        massif_threshold = (double)random_bits(5);
        view_options.depth = 1 + random_below(6);
        const char *file = PRINTED(xtree_write, "out.ms.1", &run, &xtree);
        g_auto(GStrv) lines = g_strsplit(strstr(file, "heap_tree=detailed\n"), "\n", -1);
        char **line = lines + 1;
        take_node(&line, 0, "", usage);
        EXPECT_TEXT(*line, "#-----------");
        EXPECT_LIKE(file, text_format("*snapshot=1\n*mem_heap_B=%lld\n*curBk : blocks live\n*",
                                      usage_total(usage).blocks));
    }
}

TEST(massifs_tree_is_no_deeper_than_ms_print_can_read)
{
    ContextId context = CONTEXT_ROOT;

    for (unsigned i = 0; i < 300; i++)
        context = STACK_UNDER(context, "f");
    g_autoptr(Array) usage = USAGE({context, 1, 1});
    Xtree xtree = {{{"cur", "live", usage}}, .count = 1};
    const char *file = PRINTED(massif_write_xtree, &run, &xtree);
    EXPECT(strstr(file, text_format("\n%98sn0: 1", "")) && !strstr(file, text_format("%99s", "")));
    view_options.depth = 200;
    EXPECT(strstr(PRINTED(massif_write_xtree, &run, &xtree), text_format("\n%200sn0: 1", "")));
}

TEST(callgrinds_graph_has_each_functions_own_bytes_and_its_calls)
{
    callgrind_numbers_names = false;
    for (unsigned round = 0; round < 60; round++) {
        g_autoptr(Array) usage = random_usage();
        Xtree xtree = {{{"cur", "live", usage}}, .count = 1};
        g_auto(GStrv) parts =
            g_strsplit(PRINTED(xtree_write, "a.ms/out", &run, &xtree), "\n\n", -1);
        Share total = usage_total(usage);
        Long own = 0;
        char **part = parts + 1;

        for (; part[1]; part++) {
            Long bytes = strtoll(strchr(strrchr(*part, '\n'), ' '), NULL, 10);
            const char *callee = strstr(*part, "\ncfn=");
            char caller[8];

            EXPECT_EQUAL(sscanf(strstr(*part, "\nfn="), "\nfn=%7s", caller), 1);
            if (!callee)
                EXPECT_EQUAL(bytes, bytes_matching(usage, text_brief("%s*", caller)));
            else if (strcmp(caller, "main") == 0)
                EXPECT_EQUAL(bytes, bytes_matching(usage, text_brief("*%.2s < main", callee + 5)));
            own += callee ? 0 : bytes;
        }
        EXPECT_EQUAL(own, total.bytes);
        EXPECT_TEXT(*part, text_format("totals: %lld %lld\n", total.bytes, total.blocks));
    }
}

TEST(no_text_of_the_programs_starts_a_comment_or_a_line)
{
    g_autoptr(Array) usage = USAGE({STACK("{lambda()#1}#\n", "{lambda()#1}#\n"), 1, 1});
    Xtree xtree = {{{"cur", "live", usage}}, .count = 1};

    EXPECT_LIKE(PRINTED(callgrind_write, &run, &xtree),
                "*\ncmd: program \\x231\\x0a\n*\nfn=(1) {lambda()_1}\\x23\\x0a\n*\ncfn=(1)\n*");
}

TEST(the_memory_tree_has_totals_and_frees_only_if_frees_were_counted)
{
    Profile profile = {0};

    profile.measures[MEASURE_LIVE] = USAGE({numbered_stack(1), 1, 2});
    profile.measures[MEASURE_TOTAL] = USAGE({numbered_stack(1), 4, 6});
    Xtree xtree = xtree_of_memory(&profile);
    EXPECT_LIKE(PRINTED(callgrind_write, &run, &xtree), "*\nevents: curB curBk\n*totals: 1 2\n");
    profile.measures[MEASURE_FREED] = USAGE({numbered_stack(2), 3, 4});
    xtree = xtree_of_memory(&profile);
    EXPECT_LIKE(PRINTED(callgrind_write, &run, &xtree), "*totFdBk\n*totals: 1 2 4 6 3 4\n");
    profile_destroy(&profile);
}
