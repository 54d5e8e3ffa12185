#include "core/options/command_line.h"
#include "core/model/notes.h"
#include "support/host.h"

static const unsigned programs[] = {FOR_TOOL, FOR_NATIVE, FOR_REPORT};

static void take_nothing(const char *name, const char *argument, const char *value)
{
    (void)name, (void)argument, (void)value;
}

static void read_line(unsigned program, const char *line)
{
    g_auto(GStrv) arguments = g_strsplit(line, " ", 0);

    options_start((OptionHost){program, "arm", ~(Addr)0, "/start", take_nothing});
    for (char **argument = arguments; *argument; argument++)
        options_take(*argument);
    options_settle();
}

TEST(each_program_has_one_row_for_an_option_and_takes_its_default)
{
    for (unsigned i = 0; i < COUNT_OF(programs); i++) {
        read_line(programs[i], "");
        for (const Option *row = option_table; row < option_table + option_count; row++) {
            if (!(row->flags & programs[i]))
                continue;
            EXPECT(option_named(row->name) == row);
            EXPECT(!option_was_given(row->name));
            if (row->initial)
                options_take(text_format("%s=%s", row->name, row->initial));
        }
    }
}

TEST(a_number_must_be_within_its_range)
{
    for (const Option *row = option_table; row < option_table + option_count; row++) {
        unsigned program = row->flags & -row->flags; /* The first that takes it. */
        Long values[] = {row->least, row->most, row->least - 1LL, row->most + 1LL};

        for (unsigned i = 0; row->number && i < COUNT_OF(values); i++) {
            const char *argument = text_format("%s=%lld", row->name, values[i]);
            const char *refusal = WHY_STOPPED(read_line(program, argument));

            if (i < 2)
                EXPECT(!refusal && *row->number == values[i]);
            else
                EXPECT_LIKE(refusal, "*Give a number from*");
        }
    }
}

TEST(an_implied_option_yields_to_a_given_one)
{
    read_line(FOR_TOOL, "--track=refs");
    EXPECT(options.leak_check == LEAK_CHECK_FULL && options.why_sites == 5);
    read_line(FOR_TOOL, "--leak-check=no --track=refs --why=0");
    EXPECT(options.tracked == TRACK_REFS && !options_want_walks());
    read_line(FOR_TOOL, "--track=refs --alloc-fn=--why=1");
    EXPECT_EQUAL(options.why_sites, 5);
    read_line(FOR_TOOL, "--pages-as-heap=yes");
    EXPECT(!options_want_walks());
    read_line(FOR_NATIVE, "--sample=1M");
    EXPECT(!options_want_walks());
    read_line(FOR_NATIVE, "--why-at=peak --retention-file=held --xtree-leak=yes");
    EXPECT(options.leak_check == LEAK_CHECK_FULL && options.why_sites == 5);
    read_line(FOR_NATIVE, "--leak-check=yes");
    EXPECT_EQUAL(options.leak_check, LEAK_CHECK_FULL);
}

TEST(the_native_recorder_keeps_names_as_they_were_typed)
{
    read_line(FOR_NATIVE, "--native -q --log-file=log.%p --started-in=/first --peak-inaccuracy=1");
    EXPECT(options.is_quiet);
    EXPECT_TEXT(options.massif_file, "massif.out.%p");
    EXPECT_TEXT(options_absolute_path(options.log_file), "/first/log.%p");
    EXPECT_TEXT(options.as_typed, "--native --log-file=log.%p --peak-inaccuracy=1");
}

TEST(a_misused_option_gets_its_cause)
{
    const char *const causes[][2] = {{"--depth", "*as in --depth=<number>."},
                                     {"--quiet=no", "*takes no value."},
                                     {"--dept=1", "*has no such option*"},
                                     {"--", "*has no such option*"},
                                     {"--track=all", "*needs Valgrind*"},
                                     {"--xml=yes", "*leakwalk-report leaks --json."},
                                     {"--pid=1 --top=1", "*only one of*"},
                                     {"--sample=1M --leak-check=summary", "*need every block*"}};

    for (unsigned i = 0; i < COUNT_OF(causes); i++)
        EXPECT_LIKE(WHY_STOPPED(read_line(FOR_NATIVE, causes[i][0])), causes[i][1]);
}
