#include "core/options/table.h"

#include "core/answers/suppression_files.h"
#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/rule_options.h"
#include "core/formats/massif.h"
#include "core/model/measures.h"
#include "core/model/notes.h"
#include "core/options/report_options.h"

static const char *const no_or_yes[] = {"no", "yes", NULL};

static void take_nothing(const char *argument, const char *value)
{
    (void)argument, (void)value;
}

static void take_skip_frames(const char *argument, const char *value)
{
    view_options.skip = parse_skip_frames(argument, value, option_host.target ?: "");
    report_options.skip_frames = value;
}

static void take_alloc_fn(const char *argument, const char *value)
{
    parse_rule(argument, RULE_ALLOC_FN, value);
}

static void take_alloc_obj(const char *argument, const char *value)
{
    parse_rule(argument, RULE_ALLOC_OBJ, value);
}

static void take_ignore_fn(const char *argument, const char *value)
{
    parse_rule(argument, RULE_IGNORE_FN, value);
}

static void take_rules_file(const char *argument, const char *path)
{
    parse_rules_file(argument, options_absolute_path(path));
}

static void take_blame(const char *argument, const char *value)
{
    view_options.blame = parse_blame(argument, value);
    if (option_host.program == FOR_REPORT)
        view_options.list_blame = view_options.blame;
}

static void take_show_reachable(const char *argument, const char *value)
{
    if (parse_choice(argument, value, no_or_yes))
        options.shown_leak_kinds = ~0U;
    else
        options.shown_leak_kinds &= ~(1U << LEAK_REACHABLE);
}

static void take_show_possibly_lost(const char *argument, const char *value)
{
    if (parse_choice(argument, value, no_or_yes))
        options.shown_leak_kinds |= 1U << LEAK_POSSIBLE;
    else
        options.shown_leak_kinds &= ~(1U << LEAK_POSSIBLE);
}

static void take_suppressions(const char *argument, const char *path)
{
    suppression_file_read(argument, options_absolute_path(path));
    options.has_suppressions = true;
}

static void take_pointer_mask(const char *argument, const char *value)
{
    options.pointer_mask =
        strcmp(value, "all") == 0 ? option_host.address_mask : parse_mask(argument, value);
}

static void take_why_at(const char *argument, const char *value)
{
    options.why_at_peak = strcmp(value, "peak") == 0;
    options.why_at_bytes = options.why_at_peak ? 0 : parse_size(argument, value);
}

static void take_track(const char *argument, const char *value)
{
    options.tracked = parse_set(argument, value, TRACK_NAMES);
}

static void take_threshold(const char *argument, const char *value)
{
    massif_threshold = parse_percentage(argument, value);
}

static void take_write_every(const char *argument, const char *value)
{
    options.write_every_ms = parse_milliseconds(argument, value);
}

static void take_write_on(const char *argument, const char *value)
{
    options.write_on_signal = parse_signal(argument, value);
}

static void take_measure(const char *argument, const char *value)
{
    report_options.measure = (int)parse_choice(argument, value, measure_choices());
}

static Long parse_limit(const char *argument, const char *value)
{
    return strcmp(value, "0") == 0 ? 0 : (Long)parse_size(argument, value);
}

static void take_fail_above(const char *argument, const char *value)
{
    report_options.most_growth = parse_limit(argument, value);
}

static void take_fail_line_above(const char *argument, const char *value)
{
    report_options.most_line_growth = parse_limit(argument, value);
}

static void take_source_lines(const char *argument, const char *value)
{
    enum { NO, YES, LEAKS };
    unsigned choice = parse_choice(argument, value, (const char *[]){"no", "yes", "leaks", NULL});

    options.reads_lines = choice != NO;
    options.reads_lines_only_for_leaks = choice == LEAKS;
}

static void take_native_time_unit(const char *argument, const char *value)
{
    if (strcmp(value, time_unit_names[TIME_INSTRUCTIONS]) == 0)
        platform_refuse_option(
            argument, "Only Valgrind counts instructions. Use ms or B, or leave out --native.");
    options.time_unit =
        TIME_MILLISECONDS + parse_choice(argument, value, time_unit_names + TIME_MILLISECONDS);
}

enum { FOR_RECORDERS = FOR_TOOL | FOR_NATIVE, FOR_ALL = FOR_RECORDERS | FOR_REPORT };

#define NUMBER(place, lowest, highest) .number = (place), .least = (lowest), .most = (highest)
#define CHOICE(place, ...) .choice = (place), .choices = ((const char *const[]){__VA_ARGS__, NULL})

const Option option_table[] = {
    {.help = "what to measure"},
    {"--heap", "no|yes", "yes", FOR_TOOL, "count heap blocks", .boolean = &options.heap},
    {"--heap-admin", "<size>", "8", FOR_RECORDERS, "extra bytes to count for each block",
     NUMBER(&options.heap_admin, 0, 1024)},
    {"--stacks", "no|yes", "no", FOR_TOOL, "count the stacks too, which is slow",
     .boolean = &options.stacks},
    {"--pages-as-heap", "no|yes", "no", FOR_TOOL, "count mapped pages in place of blocks",
     .boolean = &options.pages_as_heap},
    {"--pid", "<pid>", NULL, FOR_NATIVE, "attach to this process, and record until Ctrl-C",
     NUMBER(&options.attached_process, 1, INT32_MAX)},
    {"--sample", "<size>", NULL, FOR_NATIVE, "record one block in about so many bytes",
     .size = &options.sample_bytes},
    {"--trace-children", "no|yes", "no", FOR_NATIVE, "go on recording after an exec",
     .boolean = &options.traces_children},
    {"--measure", "<name>", NULL, FOR_REPORT,
     "peak, live, total, temporary, leaked, a kind of leak, pinned, mapped, mapped-files, unjoined "
     "or descriptors",
     .take = take_measure},

    {.help = "debug info"},
    {"--source-lines", "no|yes|leaks", "yes", FOR_NATIVE,
     "have leakwalk-report, if it is installed, give files, lines and C++ names; with leaks, not "
     "for the profile file of a run that loses nothing",
     .take = take_source_lines},
    {"--sysroot", "<folder>", NULL, FOR_REPORT,
     .help = "a copy of the board's root, with its debug files"},
    {"--debug-dir", "<folder>", NULL, FOR_REPORT,
     .help = "a folder of debug files or unstripped builds; can be repeated"},
    {"--source-dir", "<folder>", NULL, FOR_REPORT,
     .help = "the source tree: paths are relative to it, and html shows its lines"},
    {"--types", "no|yes", "yes", FOR_REPORT, "work out types and field names",
     .boolean = &report_options.infers_types},

    {.help = "stacks"},
    {"--capture", "shadow|fp|unwind", "shadow", FOR_TOOL,
     "record calls as they happen, follow frame pointers, or use unwind tables",
     CHOICE(&options.capture, "shadow", "fp", "unwind")},
    {"--depth", "<number>", "30", FOR_RECORDERS, "calls shown in a stack",
     NUMBER((int *)&view_options.depth, 1, 200)},
    {"--depth", "<number>", NULL, FOR_REPORT, "calls shown in a stack",
     NUMBER(&report_options.depth, 1, 200)},
    {"--max-contexts", "<number>", "1000000", FOR_RECORDERS, "distinct stacks to keep whole",
     NUMBER(&options.most_contexts, 1000, 100000000)},
    {"--python", "no|yes", "yes", FOR_RECORDERS,
     "show a Python script's frames in place of the interpreter's",
     .boolean = &options.follows_scripts},
    {"--verify-stacks", "no|yes", "no", FOR_TOOL, "compare each stack with Valgrind's unwinder",
     .boolean = &options.verifies_stacks},

    {.help = "blame (patterns take * and ?)"},
    {"--skip-frames", "<list>", "0", FOR_ALL,
     "frames to drop above the allocator: a number, or one for each target, as in 1,arm:2,amd64:0",
     .take = take_skip_frames},
    {"--skip-wrappers", "no|yes", "yes", FOR_ALL,
     "pass over the functions that only pass a size down and a block up, and blame their callers",
     .boolean = &view_options.skips_wrappers},
    {"--alloc-fn", "<pattern>", NULL, FOR_ALL, "blame the caller of this function",
     .take = take_alloc_fn},
    {"--alloc-obj", "<pattern>", NULL, FOR_ALL, "blame the caller of this library",
     .take = take_alloc_obj},
    {"--ignore-fn", "<pattern>", NULL, FOR_ALL, "leave out what this function allocates",
     .take = take_ignore_fn},
    {"--alloc-fns-file", "<file>", NULL, FOR_ALL, "read those three kinds of rule from a file",
     .take = take_rules_file},
    {"--blame", "caller|user", "caller", FOR_RECORDERS,
     "in files, blame the allocator's caller, or the first one outside the standard libraries",
     .take = take_blame},
    {"--blame", "caller|user", NULL, FOR_REPORT,
     "blame the allocator's caller, or the first one outside the standard libraries",
     .take = take_blame},
    {"--shorten-templates", "no|yes", "no", FOR_ALL, "write template arguments as <>",
     .boolean = &labels_shorten_templates},

    {.help = "leaks, and what holds the rest"},
    {"--leak-check", "no|summary|full", "summary", FOR_RECORDERS | OPTION_CAN_CHANGE,
     "look for lost blocks at exit", CHOICE(&options.leak_check, "no", "summary", "full", "yes")},
    {"--show-leak-kinds", "<kinds>", "definite,possible", FOR_ALL | OPTION_CAN_CHANGE,
     "all, none, or some of definite, indirect, possible and reachable",
     .leak_kinds = &options.shown_leak_kinds},
    {"--show-reachable", "no|yes", "no", FOR_RECORDERS | OPTION_CAN_CHANGE,
     "yes is --show-leak-kinds=all", .take = take_show_reachable, .choices = no_or_yes},
    {"--show-possibly-lost", "no|yes", "yes", FOR_RECORDERS | OPTION_CAN_CHANGE, "show that kind",
     .take = take_show_possibly_lost, .choices = no_or_yes},
    {"--leak-resolution", "low|med|high", "high", FOR_RECORDERS,
     "stacks share a loss record if 2, 4 or all of their frames agree",
     CHOICE(&options.leak_resolution, "low", "med", "high")},
    {"--errors-for-leak-kinds", "<kinds>", "definite,possible", FOR_ALL | OPTION_CAN_CHANGE,
     "those that are errors", .leak_kinds = &options.error_leak_kinds},
    /* For these four, the tool has Valgrind's own. */
    {"--error-exitcode", "<number>", "0", FOR_NATIVE,
     "exit with this if a leak is an error, unless it is 0", NUMBER(&options.error_status, 0, 255)},
    {"--error-exitcode", "<number>", NULL, FOR_REPORT,
     "exit with this if a leak is an error; 1 for leaks, and 0 for summary",
     NUMBER(&options.error_status, 0, 255)},
    {"--gen-suppressions", "no|all", "no", FOR_NATIVE | FOR_REPORT,
     "print a baseline: an entry for each leak, which outlasts a rebuild",
     CHOICE(&options.generates_suppressions, "no", "all")},
    {"--suppressions", "<file>", NULL, FOR_NATIVE | FOR_REPORT,
     "leave out the leaks that it lists; can be repeated", .take = take_suppressions},
    {"--num-callers", "<number>", "12", FOR_NATIVE | FOR_REPORT,
     "frames in a loss record, with the allocator's", NUMBER((int *)&options.leak_frames, 1, 500)},
    {"--leak-check-heuristics", "<list>", "all", FOR_RECORDERS | OPTION_CAN_CHANGE,
     "interior pointers to trust: stdstring, length64, newarray, multipleinheritance; all,offsets "
     "adds regular offsets",
     .heuristics = &options.heuristics},
    {"--pointer-mask", "<number>", "all", FOR_RECORDERS,
     "the bits of a word that are the address, for pointers that carry a tag",
     .take = take_pointer_mask},
    {"--xtree-leak", "no|yes", "no", FOR_RECORDERS, "write the loss records as an execution tree",
     .boolean = &options.xtree_leak},
    {"--xtree-leak-file", "<file>", "xtleak.kcg.%p", FOR_RECORDERS, "where that goes",
     .text = &options.xtree_leak_file},
    {"--why", "<number>", "0", FOR_RECORDERS, "say what holds so many top lines' blocks",
     NUMBER(&options.why_sites, 0, 1000)},
    {"--why-at", "<size>|peak", NULL, FOR_RECORDERS, "do that at this size of heap, not at the end",
     .take = take_why_at},
    {"--retention-file", "<file>", NULL, FOR_RECORDERS, "write what each root and block retains",
     .text = &options.retention_file},
    {"--track", "<list>", "none", FOR_TOOL,
     "find the line to fix: all, or some of pointers (where a block was lost, who stored it), refs "
     "(who kept a reference) and use (what is idle)",
     .take = take_track},
    {"--since", "<file>", NULL, FOR_REPORT,
     "for why and idle: what is new, or unused, since this earlier file",
     .text = &report_options.since},

    {.help = "comparing"},
    {"--by", "line|holder", "line", FOR_REPORT,
     "for diff: rank by what allocated, or by what retains",
     CHOICE(&report_options.by_holder, "line", "holder")},
    {"--fail-above", "<size>", NULL, FOR_REPORT, "for diff: exit with 1 if the heap grew by more",
     .take = take_fail_above},
    {"--fail-line-above", "<size>", NULL, FOR_REPORT,
     "for diff: exit with 1 if any one line, or holder, grew by more",
     .take = take_fail_line_above},

    {.help = "other allocators"},
    {"--heaps", "<list>", "auto", FOR_TOOL,
     .help = "those to watch: auto, none, or some of libc, fpc, boehm, jemalloc, tcmalloc, "
             "mimalloc, nginx, apr, talloc, gslice, obstack and pymalloc"},
    {"--heap-fn", "<function>=<role>(<arguments>)", NULL, FOR_TOOL,
     .help = "watch a function of your own, as in pool_get=alloc(pool,size)"},
    {"--heap-fns-file", "<file>", NULL, FOR_TOOL, .help = "read such descriptions from a file"},

    {.help = "output"},
    {"--massif-out-file", "<file>", "massif.out.%p", FOR_RECORDERS, "where the massif file goes",
     .text = &options.massif_file},
    {"--profile-file", "<file>", NULL, FOR_RECORDERS,
     "write all that the run knows, for leakwalk-report", .text = &options.profile_file},
    {"--log-file", "<file>", NULL, FOR_NATIVE, "write messages here, not to standard error",
     .text = &options.log_file},
    {"--quiet", NULL, NULL, FOR_NATIVE, "print only warnings and what was asked for", "-q",
     .boolean = &options.is_quiet},
    {"--output", "<file>", NULL, FOR_REPORT, "write here, not to standard output", "-o",
     .text = &report_options.output_path},
    {"--json", NULL, NULL, FOR_REPORT, "give a listing as JSON",
     .boolean = &report_options.as_json},
    {"--format", "text|gnu|sarif|junit", "text", FOR_REPORT,
     "for summary and leaks: write for an editor, a pull request or a test dashboard",
     CHOICE(&report_options.format, "text", "gnu", "sarif", "junit")},
    {"--verbose", NULL, NULL, FOR_REPORT, "say what each missing debug file is", "-v",
     .boolean = &report_options.is_verbose},
    {"--lines", "<number>", NULL, FOR_REPORT, "how many rows to list",
     NUMBER(&report_options.most_lines, 1, 1000000)},
    {"--callers", "<number>", "0", FOR_REPORT, "for top: how many to show under each line",
     NUMBER(&report_options.callers, 0, 200)},
    {"--time-unit", "i|ms|B", "i", FOR_TOOL, "instructions, milliseconds or bytes moved",
     .choice = &options.time_unit, .choices = time_unit_names},
    {"--time-unit", "ms|B", "ms", FOR_NATIVE, "milliseconds or bytes moved",
     .take = take_native_time_unit},
    {"--max-snapshots", "<number>", "100", FOR_RECORDERS, "the most snapshots in a profile",
     NUMBER(&options.most_snapshots, 10, 1000)},
    {"--detailed-freq", "<number>", "10", FOR_RECORDERS, "give one snapshot in so many a tree",
     NUMBER(&options.detailed_frequency, 1, 1000000)},
    {"--threshold", "<percent>", "1.0", FOR_ALL, "merge the branches of a massif tree below this",
     .take = take_threshold},
    {"--peak-inaccuracy", "<percent>", NULL, FOR_RECORDERS,
     "accepted for massif's sake, and ignored", .take = take_nothing},
    {"--write-every", "<seconds>", NULL, FOR_RECORDERS,
     "keep the files current while the program runs", .take = take_write_every},
    {"--write-at", "<size>", NULL, FOR_RECORDERS, "write numbered files after each such growth",
     .size = &options.write_at_bytes},
    {"--write-on", "<signal>", NULL, FOR_RECORDERS,
     "write numbered files on this signal, and hide it", .take = take_write_on},

    {.help = "with the leakwalk command, in place of Valgrind"},
    {"--native", NULL, NULL, FOR_NATIVE | OPTION_IS_OF_COMMAND,
     "record at native speed, and infer the stacks", .take = take_nothing},
    {"--ask", "<pid>", NULL, FOR_NATIVE | OPTION_IS_OF_COMMAND,
     "ask a recorded process a question, which is the remaining arguments",
     NUMBER(&options.asked_process, 1, INT32_MAX)},
    {"--top", "<pid>", NULL, FOR_NATIVE | OPTION_IS_OF_COMMAND, "show its heap live",
     NUMBER(&options.watched_process, 1, INT32_MAX)},

    {.help = "a process that nobody has recorded"},
    {"--inspect", NULL, NULL, FOR_NATIVE | OPTION_IS_OF_COMMAND,
     "explain the memory of --pid or --core, only by reading it", .boolean = &options.inspects},
    {"--core", "<file>", NULL, FOR_NATIVE, "the core file to inspect", .text = &options.core_file},
    {"--sysroot", "<folder>", NULL, FOR_NATIVE, "a copy of the root that the core comes from",
     .text = &options.sysroot},
    {"--debug-dir", "<folder>", NULL, FOR_NATIVE, "a folder of debug files or unstripped builds",
     .text = &options.debug_folder},
    {"--contents", "<number>", "0", FOR_NATIVE,
     "show the first bytes of a few blocks, for so many of the largest groups",
     NUMBER(&options.shown_contents, 0, 1000)},
    {"--long-pause", "no|yes", "no", FOR_NATIVE,
     "keep the process stopped while it is read, in place of copying its memory",
     .boolean = &options.pauses_long},

    {.help = "for leakwalk's own use"},
    {"--debug-drop-calls", "<pattern>", NULL, FOR_TOOL | OPTION_IS_HIDDEN,
     "fail to record the calls made by these functions, to test --verify-stacks",
     .text = &options.dropped_callers},
    {"--debug-fail-allocation", "<number>", NULL, FOR_RECORDERS | OPTION_IS_HIDDEN,
     "fail this allocation of a walk", NUMBER(&options.failing_allocation, 1, 1000000000)},
    {"--debug-fail-write", "<number>", NULL, FOR_RECORDERS | OPTION_IS_HIDDEN,
     "fail this system call on an output file", NUMBER(&options.failing_write, 1, 1000000000)},
    {"--started-in", "<folder>", NULL, FOR_RECORDERS | OPTION_IS_HIDDEN,
     "where relative paths start; set for traced children", .text = &options.started_in},
    {"--report-program", "<file>", NULL, FOR_NATIVE | OPTION_IS_HIDDEN, "where leakwalk-report is",
     .text = &options.report_program},
};

const unsigned option_count = COUNT_OF(option_table);
