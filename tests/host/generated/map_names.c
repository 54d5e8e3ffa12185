#include "record/generated/map_names.h"
#include "record/generated/map_lines.h"
#include "support/cases.h"

static const char *parsed(const char *name)
{
    g_autofree char *copy = g_strdup(name);
    const NamedCode *code = map_name_parse(copy);

    return text_format("%s|%s|%s|%u", code->language, code->function, code->path ?: "-",
                       code->line);
}

TEST(each_runtimes_names_are_taken_apart)
{
    EXPECT_TEXT(parsed("JS:^get size /a b/c.js:12:3"), "JavaScript|get size|/a b/c.js|12");
    EXPECT_TEXT(parsed("LazyCompile:*run node:fs:40"), "JavaScript|run|node:fs|40");
    EXPECT_TEXT(parsed("JS:~ file:///m.mjs:1:1"), "JavaScript|(anonymous)|/m.mjs|1");
    EXPECT_TEXT(parsed("Eval:~ :1:1"), "JavaScript|(anonymous)|-|1");
    EXPECT_TEXT(parsed("JS:"), "JavaScript|(anonymous)|-|0");
    EXPECT_TEXT(parsed("int[] a.B.c(int, long)"), "Java|a.B.c(int, long)|-|0");
    EXPECT_TEXT(parsed("instance class [lib]A.B [app] Shop.Cart::Add(int32)[QuickJitted]"),
                ".NET|Shop.Cart::Add(int32)|-|0");
    EXPECT_TEXT(parsed("StubRoutines (1)"), "the runtime|StubRoutines (1)|-|0");
    EXPECT_TEXT(parsed("TRACE_7::loop.lua:3"), "generated code|TRACE_7::loop.lua:3|-|0");
}

TEST(any_name_in_a_perf_map_gives_a_function)
{
    for (unsigned round = 0; round < 20000; round++) {
        const char *start = (const char *[]){"", "JS:", "] ::("}[round % 3];

        EXPECT(parsed(text_brief("%s%s", start, random_text(" :/[]().1~a", 12))));
    }
}

static const char *file;
static Buffer seen;

static size_t read_file(ULong offset, char *bytes, size_t count)
{
    memcpy(bytes, file + offset, count);
    return count;
}

static void see(const MapLine *line)
{
    print(&seen.out, "%lx-%lx %.*s;", line->first, line->last, (int)line->name_length,
          file + line->name_offset);
}

TEST(a_perf_map_reads_the_same_however_it_arrives)
{
    g_autofree char *padding = g_strnfill(MAP_LONGEST_LINE, ' ');

    file = text_format(
        "10 8 a b\r\n\n  0x0020\t0X1F  c \n30 0 d\nx 1 e\n40 1 f%s50 1 g\n60 1 h\n70 1 i", padding);
    for (unsigned round = 0; round < 50; round++) {
        MapReader reader = {read_file, .visit = see};

        seen = buffer_start();
        for (size_t size = 0; size < strlen(file);) {
            size += 1 + random_below(round % 2 ? 9 : 5000);
            map_lines_read(&reader, MIN(size, strlen(file)));
        }
        EXPECT_TEXT(text_finish(&seen), "10-17 a b;20-3e c;40-40 f;60-60 h;");
    }
}
