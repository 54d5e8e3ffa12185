#include "report/options/options.h"

#include "core/answers/suppression_files.h"
#include "core/base/option_values.h"
#include "core/blame/labels.h"
#include "core/blame/rule_options.h"
#include "core/formats/massif.h"
#include "report/symbols/debug_files.h"

#include <stdio.h>

enum { USUAL_LEAK_KINDS = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE, USUAL_LEAK_FRAMES = 12 };

ReportOptions report_options = {.skip_frames = "0",
                                .infers_types = true,
                                .measure = NOT_GIVEN,
                                .depth = NOT_GIVEN,
                                .most_lines = NOT_GIVEN,
                                .most_growth = NOT_GIVEN,
                                .shown_leak_kinds = USUAL_LEAK_KINDS,
                                .error_leak_kinds = USUAL_LEAK_KINDS,
                                .leak_frames = USUAL_LEAK_FRAMES};

int parse_count(const char *argument, const char *value, ULong least, ULong most)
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

typedef struct {
    const char *name, *value;
    void (*take)(const char *argument, const char *value);
    const char *meaning;
} ValueOption;

static void take_sysroot(const char *argument, const char *value)
{
    debug_places.sysroot = parse_folder(argument, value);
}

static void take_debug_dir(const char *argument, const char *value)
{
    debug_places.folders = debug_places.folders ?: NEW_ARRAY(const char *);
    array_add(debug_places.folders, &(const char *){parse_folder(argument, value)});
}

static void take_source_dir(const char *argument, const char *value)
{
    report_options.source_folder = parse_folder(argument, value);
}

static void take_skip_frames(const char *argument, const char *value)
{
    parse_skip_frames(argument, report_options.skip_frames = text_intern(value), "");
}

static void take_rule(const char *argument, const char *value)
{
    const char *name = text_intern_part(argument + 2, strcspn(argument + 2, "="));

    parse_rule(argument, text_index_among(name, (const char *[]){RULE_NAMES, NULL}), value);
}

static void take_blame(const char *argument, const char *value)
{
    view_options.blame = view_options.list_blame = parse_blame(argument, value);
}

static void take_shorten_templates(const char *argument, const char *value)
{
    labels_shorten_templates = parse_choice(argument, value, (const char *[]){"no", "yes", NULL});
}

static void take_skip_wrappers(const char *argument, const char *value)
{
    view_options.skips_wrappers =
        parse_choice(argument, value, (const char *[]){"no", "yes", NULL});
}

static void take_types(const char *argument, const char *value)
{
    report_options.infers_types =
        parse_choice(argument, value, (const char *[]){"no", "yes", NULL});
}

static void take_depth(const char *argument, const char *value)
{
    report_options.depth = parse_count(argument, value, 1, 200);
}

static void take_measure(const char *argument, const char *value)
{
    report_options.measure = (int)parse_choice(argument, value, measure_choices());
}

static void take_lines(const char *argument, const char *value)
{
    report_options.most_lines = parse_count(argument, value, 1, 1000000);
}

static void take_callers(const char *argument, const char *value)
{
    report_options.callers = parse_count(argument, value, 0, 200);
}

static void take_since(const char *argument, const char *value)
{
    (void)argument;
    report_options.since = text_intern(value);
}

static void take_by(const char *argument, const char *value)
{
    report_options.by_holder =
        parse_choice(argument, value, (const char *[]){"line", "holder", NULL});
}

static void take_fail_above(const char *argument, const char *value)
{
    report_options.most_growth = g_str_equal(value, "0") ? 0 : (Long)parse_size(argument, value);
}

static void take_leak_option(const char *argument, const char *value)
{
    const char *name = report_options.leak_option =
        text_intern_part(argument, strcspn(argument, "="));

    if (g_str_equal(name, "--suppressions"))
        suppression_file_read(argument, value);
    else if (g_str_equal(name, "--num-callers"))
        report_options.leak_frames = parse_count(argument, value, 1, 200);
    else if (g_str_equal(name, "--show-leak-kinds"))
        report_options.shown_leak_kinds = parse_set(argument, value, leak_kind_list());
    else
        report_options.error_leak_kinds = parse_set(argument, value, leak_kind_list());
}

static const ValueOption value_options[] = {
    {"sysroot", "FOLDER", take_sysroot, "a copy of the board's root, with its debug files"},
    {"debug-dir", "FOLDER", take_debug_dir,
     "a folder of debug files or unstripped builds; can be repeated"},
    {"skip-frames", "LIST", take_skip_frames, "frames to drop above the allocator, as in 1,arm:2"},
    {"skip-wrappers", "no|yes", take_skip_wrappers, "pass over the wrappers that the run found"},
    {"alloc-fn", "PATTERN", take_rule, "blame the caller of this function"},
    {"alloc-obj", "PATTERN", take_rule, "blame the caller of this library"},
    {"ignore-fn", "PATTERN", take_rule, "leave out what this function allocates"},
    {"alloc-fns-file", "FILE", parse_rules_file, "read those three kinds of rule from a file"},
    {"blame", "caller|user", take_blame,
     "the allocator's caller, or the first outside the libraries"},
    {"shorten-templates", "no|yes", take_shorten_templates, "write template arguments as <>"},
    {"types", "no|yes", take_types, "work out types and field names from debug info"},
    {"depth", "N", take_depth, "calls shown in a stack"},
    {"measure", "NAME", take_measure,
     "peak, live, total, temporary, leaked, a kind of leak, pinned, mapped, mapped-files, "
     "unjoined or descriptors"},
    {"lines", "N", take_lines, "how many rows to list"},
    {"callers", "N", take_callers, "for top: how many to show under each line"},
    {"since", "FILE", take_since,
     "for why and idle: what is new, or unused, since this earlier file"},
    {"by", "line|holder", take_by, "for diff: rank by what allocated, or by what retains"},
    {"fail-above", "SIZE", take_fail_above, "for diff: exit with 1 if the heap grew by more"},
    {"source-dir", "FOLDER", take_source_dir, "for html: show the source around each site"},
    {"suppressions", "FILE", take_leak_option, "for leaks: leave out those in it; can be repeated"},
    {"show-leak-kinds", "KINDS", take_leak_option, "for leaks: which to list"},
    {"errors-for-leak-kinds", "KINDS", take_leak_option, "for leaks: which make it exit with 1"},
    {"num-callers", "N", take_leak_option, "for leaks: frames in a record, with the allocator's"},
};

static gboolean take_option(const char *name, const char *value, void *data, GError **error)
{
    const ValueOption *option = value_options;

    (void)data, (void)error;
    while (!g_str_equal(name + strlen("--"), option->name))
        option++;
    option->take(text_format("%s=%s", name, value), value);
    return true;
}

/* As a file name, the value reaches us as the bytes that were typed. */
static void add_value_options(GOptionContext *context)
{
    for (const ValueOption *option = value_options;
         option < value_options + COUNT_OF(value_options); option++)
        g_option_context_add_main_entries(
            context,
            (GOptionEntry[]){{option->name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
                              (void *)take_option, option->meaning, option->value},
                             {0}},
            NULL);
}

static gboolean wants_version;

static const GOptionEntry entries[] = {
    {"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &massif_threshold,
     "for massif: merge smaller branches", "PERCENT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &report_options.as_json, "give a listing as JSON", NULL},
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
    add_value_options(context);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse_strv(context, &copy, &error))
        fail("%s; try --help", error->message);
    if (wants_version) {
        puts("leakwalk-report " PACKAGE_VERSION);
        exit(0);
    }
    if (!(massif_threshold >= 0 && massif_threshold <= 100))
        platform_refuse_option("--threshold", "Give a percentage, from 0.0 to 100.0.");
}

void options_apply_to(const Profile *profile)
{
    view_options.skip =
        parse_skip_frames("--skip-frames", report_options.skip_frames, profile->run.target);
}

unsigned options_most_lines(void)
{
    enum { USUAL_LINES = 20 };

    return report_options.most_lines == NOT_GIVEN ? USUAL_LINES : report_options.most_lines;
}
