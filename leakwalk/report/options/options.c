#include "report/options/options.h"

#include "core/base/option_values.h"
#include "core/blame/labels.h"
#include "core/blame/rule_options.h"
#include "core/formats/massif.h"
#include "report/symbols/debug_files.h"

#include <stdio.h>

ReportOptions report_options = {.skip_frames = "0",
                                .measure = NOT_GIVEN,
                                .depth = NOT_GIVEN,
                                .most_lines = 20,
                                .most_growth = NOT_GIVEN};

static int parse_count(const char *argument, const char *value, ULong least, ULong most)
{
    ULong count;

    if (!text_to_number(value, most, &count) || count < least)
        platform_refuse_option(argument,
                               text_format("Give a number from %llu to %llu.", least, most));
    return (int)count;
}

static const char *parse_folder(const char *argument, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        platform_refuse_option(argument, "There is no such folder.");
    return text_intern(path);
}

static gboolean take_option(const char *name, const char *value, void *data, GError **error)
{
    const char *argument = text_format("%s=%s", name, value);

    (void)data, (void)error;
    if (g_str_equal(name, "--sysroot")) {
        debug_places.sysroot = parse_folder(argument, value);
    } else if (g_str_equal(name, "--debug-dir")) {
        debug_places.folders = debug_places.folders ?: NEW_ARRAY(const char *);
        array_add(debug_places.folders, &(const char *){parse_folder(argument, value)});
    } else if (g_str_equal(name, "--alloc-fn") || g_str_equal(name, "--alloc-obj")) {
        parse_rule(argument, g_str_equal(name, "--alloc-fn") ? RULE_ALLOC_FN : RULE_ALLOC_OBJ,
                   value);
    } else if (g_str_equal(name, "--alloc-fns-file")) {
        parse_rules_file(argument, value);
    } else if (g_str_equal(name, "--skip-frames")) {
        parse_skip_frames(argument, report_options.skip_frames = text_intern(value), "");
    } else if (g_str_equal(name, "--blame")) {
        view_options.blame = parse_blame(argument, value);
        view_options.lists_blame_caller = view_options.blame == BLAME_CALLER;
    } else if (g_str_equal(name, "--shorten-templates")) {
        labels_shorten_templates =
            parse_choice(argument, value, (const char *[]){"no", "yes", NULL});
    } else if (g_str_equal(name, "--depth")) {
        report_options.depth = parse_count(argument, value, 1, 200);
    } else if (g_str_equal(name, "--measure")) {
        report_options.measure = (int)parse_choice(argument, value, measure_choices());
    } else if (g_str_equal(name, "--lines")) {
        report_options.most_lines = parse_count(argument, value, 1, 1000000);
    } else if (g_str_equal(name, "--callers")) {
        report_options.callers = parse_count(argument, value, 0, 200);
    } else {
        report_options.most_growth =
            g_str_equal(value, "0") ? 0 : (Long)parse_size(argument, value);
    }
    return true;
}

/* As a file name, the value reaches us as the bytes that were typed. */
#define OPTION(name, value, meaning)                                                               \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (void *)take_option, meaning,      \
            value                                                                                  \
    }

static gboolean wants_version;

static const GOptionEntry entries[] = {
    OPTION("sysroot", "FOLDER", "a copy of the board's root, with its debug files"),
    OPTION("debug-dir", "FOLDER", "a folder of debug files or unstripped builds; can be repeated"),
    OPTION("skip-frames", "LIST", "frames to drop above the allocator, as in 1,arm:2"),
    OPTION("alloc-fn", "PATTERN", "blame the caller of this function"),
    OPTION("alloc-obj", "PATTERN", "blame the caller of this library"),
    OPTION("alloc-fns-file", "FILE", "read those two kinds of rule from a file"),
    OPTION("blame", "caller|user", "the allocator's caller, or the first outside the libraries"),
    OPTION("shorten-templates", "no|yes", "write template arguments as <>"),
    OPTION("depth", "N", "calls shown in a stack"),
    OPTION("measure", "NAME", "peak, live, total, temporary, leaked, or a kind of leak"),
    OPTION("lines", "N", "for top and diff: how many to list"),
    OPTION("callers", "N", "for top: how many to show under each line"),
    OPTION("fail-above", "SIZE", "for diff: exit with 1 if the heap grew by more"),
    {"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &massif_threshold,
     "for massif: merge smaller branches", "PERCENT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &report_options.output_path,
     "write here, not to standard output", "FILE"},
    {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "print the version", NULL},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &report_options.words, NULL, NULL},
    {0}};

void options_parse(char **arguments, const char *list_of_commands)
{
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND FILE...");
    g_auto(GStrv) copy = g_strdupv(arguments);
    GError *error = NULL;

    g_option_context_set_summary(context, list_of_commands);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse_strv(context, &copy, &error))
        fail("%s; try --help", error->message);
    if (wants_version) {
        puts("leakwalk-report " PACKAGE_VERSION);
        exit(0);
    }
    if (!(massif_threshold >= 0 && massif_threshold <= 100))
        platform_refuse_option("--threshold", "Give a percentage, from 0.0 to 100.0.");
    if (rules_exist(RULE_IGNORE_FN))
        fputs("leakwalk-report: ignore-fn rules apply only during the run\n", stderr);
}

void options_apply_to(const Profile *profile)
{
    view_options.skip =
        parse_skip_frames("--skip-frames", report_options.skip_frames, profile->run.target);
}
