#include "native/options/options.h"

#include "core/answers/loss_stacks.h"
#include "core/answers/suppression_files.h"
#include "core/base/option_values.h"
#include "core/base/run_values.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/rule_options.h"
#include "core/formats/massif.h"
#include "native/host/target.h"
#include "record/scan/interior.h"

#include <limits.h>
#include <stdlib.h>

enum { USUAL_KINDS = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE, NOT_CHOSEN = ~0U };

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define YES_OR_NO CHOICES("no", "yes")

Options options;

static const Options usual = {
    .as_typed = "--native",
    .reads_lines = true,
    .heap_admin = 8,
    .detailed_frequency = 10,
    .most_snapshots = 100,
    .most_contexts = 1000000,
    .time_unit = TIME_MILLISECONDS,
    .leak_check = NOT_CHOSEN,
    .shown_leak_kinds = USUAL_KINDS,
    .error_leak_kinds = USUAL_KINDS,
    .heuristics = HEURISTICS_ALL,
    .leak_resolution = RESOLUTION_HIGH,
    .leak_frames = 12,
    .pointer_mask = ADDRESS_MASK,
};

/* An option whose value is one of `choices`, or else a number in the range. */
static const struct {
    const char *name;
    unsigned *value;
    unsigned least, most;
    const char *const *choices;
} plain_options[] = {
    {"--heap-admin", &options.heap_admin, 0, 1024, NULL},
    {"--depth", &view_options.depth, 1, 200, NULL},
    {"--detailed-freq", &options.detailed_frequency, 1, 1000000, NULL},
    {"--max-snapshots", &options.most_snapshots, 10, 1000, NULL},
    {"--max-contexts", &options.most_contexts, 1000, 10000000, NULL},
    {"--num-callers", &options.leak_frames, 1, 500, NULL},
    {"--why", &options.why_sites, 0, 1000, NULL},
    {"--error-exitcode", &options.error_status, 0, 255, NULL},
    {"--pid", &options.attached_process, 1, INT_MAX, NULL},
    {"--first-process", &options.first_process, 1, INT_MAX, NULL},
    {"--trace-children", &options.traces_children, .choices = YES_OR_NO},
    {"--source-lines", &options.reads_lines, .choices = YES_OR_NO},
    {"--time-unit", &options.time_unit, .choices = time_unit_names},
    {"--leak-check", &options.leak_check, .choices = CHOICES("no", "summary", "full", "yes")},
    {"--leak-resolution", &options.leak_resolution, .choices = CHOICES("low", "med", "high")},
};

typedef struct {
    const char *whole, *name, *value;
} Argument;

static bool is(Argument argument, const char *name)
{
    return strcmp(argument.name, name) == 0;
}

const char *options_absolute_path(const char *path)
{
    return *path == '/' ? text_intern(path) : text_format("%s/%s", options.started_in, path);
}

const char *options_file_of(const char *file, int process)
{
    const char *name = file_name_for_process(file, process);

    return name != file || process == (int)options.first_process || text_starts_with(file, "/dev/")
               ? name
               : text_format("%s.%d", file, process);
}

static const char *variable_named(const char *name)
{
    return getenv(name);
}

static const char *parse_file(const char *argument, const char *pattern)
{
    const char *problem = file_name_problem(pattern, variable_named);

    if (problem)
        platform_refuse_option(argument, text_format("That is no file name: %s.", problem));
    return options_absolute_path(file_name_fill(pattern, variable_named));
}

static bool take_plain(Argument argument)
{
    for (unsigned i = 0; i < COUNT_OF(plain_options); i++) {
        typeof(*plain_options) *option = &plain_options[i];
        ULong number;

        if (!is(argument, option->name))
            continue;
        if (option->choices)
            number = parse_choice(argument.whole, argument.value, option->choices);
        else if (!text_to_number(argument.value, option->most, &number) || number < option->least)
            platform_refuse_option(argument.whole, text_format("Give a number from %u to %u.",
                                                               option->least, option->most));
        *option->value = number;
        return true;
    }
    return false;
}

static bool take_blame(Argument argument)
{
    int rule = text_index_among(argument.name + strspn(argument.name, "-"), CHOICES(RULE_NAMES));

    if (rule >= 0)
        parse_rule(argument.whole, rule, argument.value);
    else if (is(argument, "--alloc-fns-file"))
        parse_rules_file(argument.whole, options_absolute_path(argument.value));
    else if (is(argument, "--skip-frames"))
        view_options.skip = parse_skip_frames(argument.whole, argument.value, TARGET_NAME);
    else if (is(argument, "--blame"))
        view_options.blame = parse_blame(argument.whole, argument.value);
    else if (is(argument, "--skip-wrappers"))
        view_options.skips_wrappers = parse_choice(argument.whole, argument.value, YES_OR_NO);
    else if (is(argument, "--shorten-templates"))
        labels_shorten_templates = parse_choice(argument.whole, argument.value, YES_OR_NO);
    else
        return false;
    return true;
}

static double parse_threshold(Argument argument)
{
    ULong thousandths;

    if (!text_to_thousandths(argument.value, 100, &thousandths))
        platform_refuse_option(argument.whole, "The threshold is a percentage, from 0.0 to 100.0.");
    return (double)thousandths / 1000;
}

static bool take_output(Argument argument)
{
    if (is(argument, "--massif-out-file"))
        options.massif_file = parse_file(argument.whole, argument.value);
    else if (is(argument, "--profile-file"))
        options.profile_file = parse_file(argument.whole, argument.value);
    else if (is(argument, "--log-file"))
        options.log_file = parse_file(argument.whole, argument.value);
    else if (is(argument, "--threshold"))
        massif_threshold = parse_threshold(argument);
    else if (is(argument, "--write-every"))
        options.write_every_ms = parse_milliseconds(argument.whole, argument.value);
    else if (is(argument, "--write-at"))
        options.write_at_bytes = parse_size(argument.whole, argument.value);
    else if (is(argument, "--write-on"))
        options.write_on_signal = parse_signal(argument.whole, argument.value);
    else if (is(argument, "--sample"))
        options.sample_bytes = parse_size(argument.whole, argument.value);
    else
        return false;
    return true;
}

static bool take_leaks(Argument argument)
{
    unsigned *shown = &options.shown_leak_kinds;

    if (is(argument, "--show-leak-kinds"))
        *shown = parse_set(argument.whole, argument.value, leak_kind_list());
    else if (is(argument, "--errors-for-leak-kinds"))
        options.error_leak_kinds = parse_set(argument.whole, argument.value, leak_kind_list());
    else if (is(argument, "--show-reachable"))
        *shown = parse_choice(argument.whole, argument.value, YES_OR_NO)
                     ? ~0U
                     : *shown & ~(1U << LEAK_REACHABLE);
    else if (is(argument, "--show-possibly-lost"))
        *shown = (*shown & ~(1U << LEAK_POSSIBLE)) |
                 parse_choice(argument.whole, argument.value, YES_OR_NO) << LEAK_POSSIBLE;
    else if (is(argument, "--leak-check-heuristics"))
        options.heuristics = heuristics_parse(argument.whole, argument.value);
    else if (is(argument, "--pointer-mask"))
        options.pointer_mask = parse_mask(argument.whole, argument.value);
    else if (is(argument, "--suppressions"))
        suppression_file_read(argument.whole, options_absolute_path(argument.value));
    else
        return false;
    return true;
}

__attribute__((noreturn)) static void refuse_unknown(Argument argument)
{
    const struct {
        const char *const *names;
        const char *instead;
    } hints[] = {
        {CHOICES("--why-at", "--retention-file"),
         "give --profile-file with --write-at, and ask leakwalk-report"},
        {CHOICES("--vgdb*"), "give --profile-file with --write-on, and ask leakwalk-report"},
        {CHOICES("--xtree-*"), "give --profile-file, and run leakwalk-report callgrind"},
        {CHOICES("--xml*"), "give --profile-file, and run leakwalk-report leaks --json"},
    };

    for (unsigned i = 0; i < COUNT_OF(hints); i++) {
        if (text_matches_any(argument.name, hints[i].names))
            platform_refuse_option(
                argument.whole,
                text_format("That needs Valgrind. Leave out --native, or %s.", hints[i].instead));
    }
    platform_refuse_option(argument.whole,
                           "--native has no such option; --native --help lists those that it has. "
                           "For one that needs Valgrind, leave out --native.");
}

static void take(const char *whole)
{
    size_t length = strcspn(whole, "=");
    Argument argument = {whole, text_intern_part(whole, length), whole + length + !!whole[length]};

    if (is(argument, "--started-in"))
        options.started_in = argument.value;
    else if (is(argument, "--report-program"))
        options.report_program = argument.value;
    else if (is(argument, "--command-log"))
        options.log_file = argument.value;
    else if (is(argument, "-q") || is(argument, "--quiet"))
        options.is_quiet = true;
    else if (!take_plain(argument) && !take_blame(argument) && !take_output(argument) &&
             !take_leaks(argument))
        refuse_unknown(argument);
    else if (!is(argument, "--first-process"))
        options.as_typed = text_format("%s %s", options.as_typed, whole);
}

static void settle(void)
{
    if (options.time_unit == TIME_INSTRUCTIONS)
        platform_refuse_option("--time-unit=i", "Only Valgrind counts instructions. Use ms or B, "
                                                "or leave out --native.");
    if (options.leak_check == NOT_CHOSEN)
        options.leak_check = options.sample_bytes ? LEAK_CHECK_NO : LEAK_CHECK_SUMMARY;
    options.leak_check = MIN(options.leak_check, LEAK_CHECK_FULL);
    if (options.sample_bytes && options_want_walks())
        platform_refuse_option("--sample", "A leak check and --why need every block. Leave out "
                                           "those, or --sample.");
    if (!options.massif_file)
        options.massif_file = parse_file("--massif-out-file", "massif.out.%p");
    if (options.massif_file == options.profile_file &&
        !text_starts_with(options.massif_file, "/dev/"))
        platform_refuse_option("--profile-file", "The output files need different names.");
}

void options_read(const char *all)
{
    options = usual;
    options.started_in = ".";
    view_options.depth = 30;
    while (*all) {
        size_t length = strcspn(all, OPTION_END);

        take(text_intern_part(all, length));
        all += length + !!all[length];
    }
    settle();
}
