#include <fnmatch.h>

#include "core/base/progress.h"
#include "support/host.h"

TEST(equal_texts_are_interned_once)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned round = 0; round < 3000; round++) {
        const char *text = random_text("ab\xff", 7);
        g_autofree char *longer = g_strconcat(text, "more", NULL);
        const char *earlier = g_hash_table_lookup(seen, text) ?: text;

        EXPECT(earlier == text && text_intern_part(longer, strlen(text)) == text);
        EXPECT(strlen(longer) == strlen(text) + 4 && g_str_has_prefix(longer, text));
        g_hash_table_add(seen, (char *)text);
    }
    EXPECT(text_format("%s%d", "a", 1) == text_intern("a1"));
}

TEST(wildcards_match_as_fnmatchs_do)
{
    for (unsigned round = 0; round < 20000; round++) {
        const char *text = random_text("aab*?", 7);
        const char *pattern = random_text("ab**?", 6);

        EXPECT_EQUAL(text_matches(text, pattern), fnmatch(pattern, text, 0) == 0);
    }
    EXPECT(text_matches_any("ab", (const char *[]){"b*", "a?", NULL}));
    EXPECT(!text_matches_any("ab", (const char *[]){"b*", "a", NULL}));
}

TEST(numbers_are_read_as_glib_reads_them)
{
    for (unsigned round = 0; round < 10000; round++) {
        const char *text = random_text(one_in(2) ? "0123456789" : "0011fF9g -", 22);
        ULong most = one_in(2) ? ~0ULL : random_bits(64);
        guint64 wanted;
        ULong number;

        bool is_good = g_ascii_string_to_unsigned(text, 10, 0, most, &wanted, NULL);
        EXPECT_EQUAL(text_to_number(text, most, &number), is_good);
        EXPECT(!is_good || number == wanted);
        EXPECT_EQUAL(text_to_integer(text, most, &number), is_good);
        is_good = g_ascii_string_to_unsigned(text, 16, 0, most, &wanted, NULL);
        EXPECT_EQUAL(text_to_integer(text_brief("0X%s", text), most, &number), is_good);
        EXPECT(!is_good || number == wanted);
    }
    EXPECT(text_to_number("18446744073709551615", ~0ULL, &(ULong){0}));
    EXPECT(!text_to_number("18446744073709551616", ~0ULL, &(ULong){0}));
}

TEST(thousands_are_grouped)
{
    EXPECT_TEXT(text_number(INT64_MIN), "-9,223,372,036,854,775,808");
    for (unsigned round = 0; round < 1000; round++) {
        Long number = (Long)random_bits(63) * (one_in(2) ? -1 : 1);
        g_auto(GStrv) groups = g_strsplit(text_number(number), ",", -1);
        g_autofree char *digits = g_strjoinv("", groups);

        EXPECT_TEXT(digits, text_brief("%lld", number));
        EXPECT(strlen(groups[0]) - (number < 0) - 1 < 3);
        for (unsigned i = 1; groups[i]; i++)
            EXPECT_EQUAL(strlen(groups[i]), 3);
    }
}

TEST(brief_text_is_cut_to_fit)
{
    EXPECT_EQUAL(strlen(text_brief("%500s", "")), sizeof(BriefText) - 1);
}

TEST(escaping_leaves_no_control_character)
{
    EXPECT_TEXT(text_escaped("a\n\x1b[\x7f;\xc3\xa9", ";"), "a\\x0a\\x1b[\\x7f\\x3b\xc3\xa9");
    EXPECT_TEXT(text_as_ascii("~\t\xc3\xa9"), "~\\x09\\xc3\\xa9");
    EXPECT_TEXT(text_hexadecimal((uint8_t[]){0, 0xa, 0xff}, 3), "000aff");
}

TEST(escaping_takes_c1_controls_and_leaves_other_utf8)
{
    EXPECT_TEXT(text_escaped("\xc2\x9b \x9b \xe0\x82\x9b \xff \xe2\x80", ""),
                "\\xc2\\x9b \\x9b \xe0\\x82\\x9b \xff \xe2\\x80");
    for (gunichar point = 1; point < 0x110000; point += point < 0x900 ? 1 : random_below(100)) {
        char text[7] = {0};

        g_unichar_to_utf8(point, text);
        if (g_unichar_validate(point))
            EXPECT_EQUAL(strcmp(text_escaped(text, ""), text) != 0, g_unichar_iscntrl(point));
    }
}

TEST(trimming_and_file_names_agree_with_glibs)
{
    for (unsigned round = 0; round < 1000; round++) {
        g_autofree char *text = text_copy(random_text("a/ \t\r\n", 6));
        g_autofree char *copy = g_strdup(text);
        g_auto(GStrv) parts = g_strsplit(text_brief("/%s", text), "/", -1);

        EXPECT_TEXT(text_file_name(text), parts[g_strv_length(parts) - 1]);
        EXPECT_TEXT(text_trim(text), g_strstrip(copy));
    }
}

TEST(a_buffer_can_be_written_after_it_is_read)
{
    g_auto(Buffer) buffer = buffer_start();

    EXPECT_TEXT(buffer_text(&buffer), "");
    print(&buffer.out, "%d", 12);
    EXPECT_TEXT(buffer_text(&buffer), "12");
    buffer_add(&buffer, '3');
    EXPECT_TEXT(buffer_text(&buffer), "123");
}

TEST(progress_is_told_only_now_and_then)
{
    host.milliseconds = -100; /* It wraps. */
    progress_start(platform_log());
    progress("early", 0, 10);
    host.milliseconds += 2000;
    progress("odd", 1, 10);
    progress("half", 1 << 16, 1 << 17);
    progress("again", 0, 10);
    host.milliseconds += 2000;
    progress_report("beyond", 5, 0);
    progress_start(NULL);
    host.milliseconds += 2000;
    progress("unheard", 0, 10);
    EXPECT_TEXT(host_take_log(), "Walking the heap: half, 50%\nWalking the heap: beyond, 99%\n");
    EXPECT_EQUAL(host.chances, 5);
}
