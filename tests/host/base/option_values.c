#include "core/base/option_values.h"
#include "support/host.h"

TEST(sizes_take_units)
{
    const char *const bad[] = {"",   "0",    "0K",  "K",  "-1",          "1.5M",
                               "1T", "1KBB", "1iB", "1 ", "8589934592G", "99999999999999999999"};

    EXPECT_EQUAL(parse_size("--size", "4096"), 4096);
    EXPECT_EQUAL(parse_size("--size", "7B"), 7);
    EXPECT_EQUAL(parse_size("--size", "2k"), 2 << 10);
    EXPECT_EQUAL(parse_size("--size", "3MiB"), 3 << 20);
    EXPECT_EQUAL(parse_size("--size", "8589934591Gb"), 8589934591LL << 30);
    for (unsigned i = 0; i < COUNT_OF(bad); i++)
        EXPECT_LIKE(WHY_STOPPED(parse_size("--size", bad[i])), "--size: Give a whole number*");
}

TEST(percentages_and_seconds_are_decimals)
{
    const char *const bad[] = {"", ".", "+", "-1", "1.2.3", "1,5", "1e1", "nan", "100.01"};

    EXPECT(parse_percentage("--share", "0.0001") == 0.0001);
    EXPECT(parse_percentage("--share", "+.5") == 0.5);
    EXPECT(parse_percentage("--share", "100.") == 100);
    for (unsigned i = 0; i < COUNT_OF(bad); i++)
        EXPECT_LIKE(WHY_STOPPED(parse_percentage("--share", bad[i])), "*from 0.0 to 100.0.");
    EXPECT_EQUAL(parse_milliseconds("--time", "0.01"), 10);
    EXPECT_EQUAL(parse_milliseconds("--time", "1.001"), 1001);
    EXPECT_EQUAL(parse_milliseconds("--time", "1000000"), 1000000000);
    EXPECT_LIKE(WHY_STOPPED(parse_milliseconds("--time", "0.009")), "*number of seconds*");
    EXPECT_LIKE(WHY_STOPPED(parse_milliseconds("--time", "1000001")), "*number of seconds*");
}

TEST(a_bad_choice_lists_the_good_ones)
{
    const char *const choices[] = {"red", "green", "blue", NULL};

    EXPECT_EQUAL(parse_choice("--hue", "blue", choices), 2);
    EXPECT_TEXT(WHY_STOPPED(parse_choice("--hue", "re", choices)),
                "--hue: 're' is not valid here. Use red, green or blue.");
}

TEST(a_set_takes_whole_names)
{
    const char *const bad[] = {"", ",", "a", "abc", "ab,x", "all,ab"};
    const char *names = "ab,abcd,c";

    EXPECT_EQUAL(parse_set("--set", "none", names), 0);
    EXPECT_EQUAL(parse_set("--set", "all", names), 7);
    EXPECT_EQUAL(parse_set("--set", "abcd", names), 2);
    EXPECT_EQUAL(parse_set("--set", "c,,ab,c,", names), 5);
    for (unsigned i = 0; i < COUNT_OF(bad); i++)
        EXPECT_LIKE(WHY_STOPPED(parse_set("--set", bad[i], names)), "*some of ab,abcd,c.");
}

static const char *log_line(char *line)
{
    print(platform_log(), "<%s>", without_quotes(line));
    return strcmp(line, "bad") == 0 ? "it is bad" : NULL;
}

TEST(a_typed_file_may_have_any_line_ends_and_comments)
{
    host.option_file =
        g_string_new(BYTE_ORDER_MARK " a \r\n\r\n# b\n{c#1} # d # e\r'f g'\n\"\n'h\"");
    parse_lines_file("--file", "typed", log_line);
    EXPECT_TEXT(host_take_log(), "<a><{c#1}><f g><\"><'h\">");

    g_string_append(host.option_file, "\r\nbad");
    EXPECT_TEXT(WHY_STOPPED(parse_lines_file("--file", "typed", log_line)),
                "--file: typed, line 8: it is bad.");
}

TEST(a_typed_file_must_be_small_and_be_text)
{
    enum { MOST_BYTES = 1 << 20 };

    host.option_file = g_string_new_len("a\0b\0", 4);
    EXPECT_LIKE(WHY_STOPPED(parse_lines_file("--file", "typed", log_line)), "*not as UTF-16.");
    memset(g_string_set_size(host.option_file, MOST_BYTES)->str, ' ', MOST_BYTES);
    EXPECT_TEXT(WHY_STOPPED(parse_lines_file("--file", "typed", log_line)), NULL);
    g_string_append_c(host.option_file, ' ');
    EXPECT_LIKE(WHY_STOPPED(parse_lines_file("--file", "typed", log_line)), "*at most 1 MiB.");
}
