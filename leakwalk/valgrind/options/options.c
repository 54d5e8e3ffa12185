#include "valgrind/options/options.h"

#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/rule_options.h"
#include "core/formats/callgrind.h"
#include "core/formats/massif.h"
#include "core/model/notes.h"
#include "record/heap/recording.h"
#include "record/scan/interior.h"
#include "valgrind/arch/arch.h"
#include "valgrind/options/memcheck_options.h"
#include "valgrind/options/tool_values.h"
#include "valgrind/options/usage_text.h"
#include "valgrind/platform/core_errors.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/known_heaps.h"
#include "valgrind/watch/watchlist.h"

Options options = {
    .heap = True,
    .heap_admin = 8,
    .time_unit = TIME_INSTRUCTIONS,
    .detailed_frequency = 10,
    .most_snapshots = 100,
    .most_contexts = 1000000,
    .massif_file = "massif.out.%p",
    .leak_check = LEAK_CHECK_SUMMARY,
    .shown_leak_kinds = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE,
    .error_leak_kinds = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE,
    .heuristics = HEURISTICS_ALL,
    .leak_resolution = RESOLUTION_HIGH,
    .pointer_mask = ARCH_ADDRESS_MASK,
    .xtree_leak_file = "xtleak.kcg.%p",
};

const HChar *options_absolute_path(const HChar *path)
{
    const HChar *folder = options.started_in ?: VG_(get_startup_wd)();

    return path[0] == '/' || !folder ? text_intern(path) : text_format("%s/%s", folder, path);
}

static Bool massif_option(const HChar *arg)
{
    const HChar *value;
    double ignored;

    if (VG_STR_CLO(arg, "--time-unit", value)) {
        options.time_unit = parse_choice(arg, value, time_unit_names);
        return True;
    }
    if (VG_DBL_CLO(arg, "--threshold", massif_threshold)) {
        if (massif_threshold < 0 || massif_threshold > 100)
            platform_refuse_option(arg, "The threshold is a percentage, from 0.0 to 100.0.");
        return True;
    }
    if (VG_DBL_CLO(arg, "--peak-inaccuracy", ignored)) {
        (void)ignored; /* The peak is exact. */
        return True;
    }
    return VG_BOOL_CLO(arg, "--heap", options.heap) ||
           VG_BINT_CLO(arg, "--heap-admin", options.heap_admin, 0, 1024) ||
           VG_BOOL_CLO(arg, "--stacks", options.stacks) ||
           VG_BOOL_CLO(arg, "--pages-as-heap", options.pages_as_heap) ||
           VG_BINT_CLO(arg, "--depth", view_options.depth, 1, 200) ||
           VG_BINT_CLO(arg, "--detailed-freq", options.detailed_frequency, 1, 1000000) ||
           VG_BINT_CLO(arg, "--max-snapshots", options.most_snapshots, 10, 1000) ||
           VG_STR_CLO(arg, "--massif-out-file", options.massif_file);
}

static Bool stack_option(const HChar *arg)
{
    const HChar *value;

    if (VG_STR_CLO(arg, "--capture", value)) {
        capture_options.mode =
            parse_choice(arg, value, (const HChar *[]){"shadow", "fp", "unwind", NULL});
        return True;
    }
    return VG_BOOL_CLO(arg, "--verify-stacks", capture_options.verify) ||
           VG_BINT_CLO(arg, "--max-contexts", options.most_contexts, 1000, 100000000) ||
           VG_STR_CLO(arg, "--debug-drop-calls", options.dropped_callers);
}

static Bool blame_option(const HChar *arg)
{
    const HChar *value;
    Bool shortens;
    Bool skips;

    if (VG_STR_CLO(arg, "--alloc-fn", value))
        parse_rule(arg, RULE_ALLOC_FN, value);
    else if (VG_STR_CLO(arg, "--alloc-obj", value))
        parse_rule(arg, RULE_ALLOC_OBJ, value);
    else if (VG_STR_CLO(arg, "--ignore-fn", value))
        parse_rule(arg, RULE_IGNORE_FN, value);
    else if (VG_STR_CLO(arg, "--alloc-fns-file", value))
        parse_rules_file(arg, options_absolute_path(value));
    else if (VG_STR_CLO(arg, "--skip-frames", value))
        view_options.skip = parse_skip_frames(arg, value, ARCH_NAME);
    else if (VG_STR_CLO(arg, "--blame", value))
        view_options.blame = parse_blame(arg, value);
    else if (VG_BOOL_CLO(arg, "--skip-wrappers", skips))
        view_options.skips_wrappers = skips;
    else if (VG_BOOL_CLO(arg, "--shorten-templates", shortens))
        labels_shorten_templates = shortens;
    else
        return False;
    return True;
}

static Bool writing_option(const HChar *arg)
{
    const HChar *value;

    if (VG_STR_CLO(arg, "--write-every", value))
        options.write_every_ms = parse_milliseconds(arg, value);
    else if (VG_STR_CLO(arg, "--write-at", value))
        options.write_at_bytes = parse_size(arg, value);
    else if (VG_STR_CLO(arg, "--write-on", value))
        options.write_on_signal = parse_signal(arg, value);
    else
        return VG_STR_CLO(arg, "--profile-file", options.profile_file);
    return True;
}

static void take_heuristics(const HChar *arg, const HChar *value)
{
    if (!heuristics_from_text(value, &options.heuristics))
        parse_new_set(arg, value, HEURISTIC_NAMES, 0); /* It says what is valid. */
}

/* As in memcheck, these can change while the program runs. */
static Bool changeable_leak_option(const HChar *arg)
{
    static const HChar *const modes[] = {"no", "summary", "full", "yes", NULL};
    UInt *shown = &options.shown_leak_kinds;
    const HChar *value;
    Bool shows;

    if (VG_STR_CLOM(cloPD, arg, "--leak-check", value))
        options.leak_check =
            MIN(parse_new_choice(arg, value, modes, options.leak_check), LEAK_CHECK_FULL);
    else if (VG_STR_CLOM(cloPD, arg, "--show-leak-kinds", value))
        *shown = parse_new_set(arg, value, leak_kind_list(), *shown);
    else if (VG_STR_CLOM(cloPD, arg, "--errors-for-leak-kinds", value))
        options.error_leak_kinds =
            parse_new_set(arg, value, leak_kind_list(), options.error_leak_kinds);
    else if (VG_STR_CLOM(cloPD, arg, "--leak-check-heuristics", value))
        take_heuristics(arg, value);
    else if (VG_BOOL_CLOM(cloPD, arg, "--show-reachable", shows))
        *shown = shows ? ~0U : *shown & ~(1U << LEAK_REACHABLE);
    else if (VG_BOOL_CLOM(cloPD, arg, "--show-possibly-lost", shows))
        *shown = shows ? *shown | 1U << LEAK_POSSIBLE : *shown & ~(1U << LEAK_POSSIBLE);
    else
        return False;
    return True;
}

static Bool leak_option(const HChar *arg)
{
    const HChar *value;

    if (VG_STR_CLO(arg, "--leak-resolution", value))
        options.leak_resolution =
            parse_choice(arg, value, (const HChar *[]){"low", "med", "high", NULL});
    else
        return changeable_leak_option(arg) ||
               VG_BOOL_CLO(arg, "--xtree-leak", options.xtree_leak) ||
               VG_STR_CLO(arg, "--xtree-leak-file", options.xtree_leak_file);
    return True;
}

static Bool why_option(const HChar *arg)
{
    const HChar *value;

    if (VG_STR_CLO(arg, "--why-at", value)) {
        options.why_at_peak = VG_(strcmp)(value, "peak") == 0;
        options.why_at_bytes = options.why_at_peak ? 0 : parse_size(arg, value);
        return True;
    }
    if (VG_STR_CLO(arg, "--track", value)) {
        recording.run.tracked = parse_set(arg, value, TRACK_NAMES);
        return True;
    }
    if (VG_STR_CLO(arg, "--pointer-mask", value)) {
        options.pointer_mask = parse_mask(arg, value);
        return True;
    }
    return VG_BINT_CLO(arg, "--why", options.why_sites, 0, 1000) ||
           VG_STR_CLO(arg, "--retention-file", options.retention_file);
}

static const HChar *take_heap_function_line(HChar *line)
{
    static const HChar option[] = "--heap-fn=";

    return watchlist_add_line(
        without_quotes(line + (text_starts_with(line, option) ? sizeof option - 1 : 0)));
}

static Bool heap_option(const HChar *arg)
{
    const HChar *value;

    if (VG_STR_CLO(arg, "--heap-fn", value)) {
        const HChar *problem = watchlist_add(value);

        if (problem)
            platform_refuse_option(arg, text_format("That describes no function: %s.", problem));
    } else if (VG_STR_CLO(arg, "--heap-fns-file", value)) {
        parse_lines_file(arg, options_absolute_path(value), take_heap_function_line);
        watchlist_end_file();
    } else if (VG_STR_CLO(arg, "--heaps", value)) {
        watchlist_heaps = parse_set(arg, value, KNOWN_HEAP_NAMES);
    } else {
        return False;
    }
    return True;
}

/* The core starts the XML before it calls us again, so this is added to mark the last option. */
static const HChar *const end_marker = "--end-of-options";

static void at_end_marker(void)
{
    VG_(dropTailXA)(VG_(args_for_valgrind), 1);
    if (VG_(clo_xml))
        VG_(clo_toolname) = "memcheck";
}

static void settle_changed_leak_check(void)
{
    if (options.pages_as_heap && options.leak_check != LEAK_CHECK_NO) {
        VG_(umsg)("Warning: there is no leak check with --pages-as-heap=yes.\n");
        options.leak_check = LEAK_CHECK_NO;
    }
    if (options.leak_check == LEAK_CHECK_NO)
        return;
    if (options.xtree_leak)
        options.leak_check = LEAK_CHECK_FULL;
    VG_(needs_libc_freeres)();
    VG_(needs_cxx_freeres)();
}

static Bool process_option(const HChar *arg)
{
    if (arg == end_marker) {
        at_end_marker();
        return True;
    }
    if (memcheck_option_is_idle(arg) || VG_STR_CLO(arg, "--started-in", options.started_in) ||
        VG_BINT_CLO(arg, "--debug-fail-allocation", options.failing_allocation, 1, 1000000000) ||
        VG_BINT_CLO(arg, "--debug-fail-write", options.failing_write, 1, 1000000000))
        return True;
    if (!massif_option(arg) && !stack_option(arg) && !blame_option(arg) && !writing_option(arg) &&
        !leak_option(arg) && !why_option(arg) && !heap_option(arg) &&
        !VG_(replacement_malloc_process_cmd_line_option)(arg))
        return False;
    if (VG_(Clo_Mode)() == cloD)
        settle_changed_leak_check();
    else
        recording.run.options = recording.run.options
                                    ? text_format("%s %s", recording.run.options, arg)
                                    : text_intern(arg);
    return True;
}

void options_register(void)
{
    view_options.depth = 30;
    memcheck_options_adopt();
    VG_(addToXA)(VG_(args_for_valgrind), &end_marker);
    VG_(needs_command_line_options)(process_option, usage_print, usage_print_debug);
}

static Bool was_given(const HChar *option)
{
    return recording.run.options && VG_(strstr)(recording.run.options, option);
}

static void settle_walks(void)
{
    enum { USUAL_WHY_SITES = 5 };

    if (recording.run.tracked & (TRACK_POINTERS | TRACK_REFS)) { /* Those show what is tracked. */
        options.leak_check = was_given("--leak-check=") ? options.leak_check : LEAK_CHECK_FULL;
        options.why_sites = was_given("--why=") ? options.why_sites : USUAL_WHY_SITES;
    }
    if (!options.why_sites &&
        (options.why_at_bytes || options.why_at_peak || options.retention_file))
        options.why_sites = USUAL_WHY_SITES;
    if (options.xtree_leak || VG_(clo_xml))
        options.leak_check = LEAK_CHECK_FULL;
    if (!options.pages_as_heap)
        return;
    if (options.why_sites || options.leak_check == LEAK_CHECK_FULL)
        platform_refuse_option("--pages-as-heap=yes",
                               "Only blocks can be walked, so leave out --why and leak checks.");
    options.leak_check = LEAK_CHECK_NO;
}

static void describe_run(void)
{
    Buffer command = buffer_start();
    struct vki_timeval now = {0};

    print(&command.out, "%s", VG_(args_the_exename));
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        print(&command.out, " %s", *(HChar **)VG_(indexXA)(VG_(args_for_client), i));
    recording.run.target = ARCH_NAME;
    recording.run.command = text_finish(&command);
    recording.run.time_unit = options.time_unit;
    recording.run.pid = VG_(getpid)();
    system_call(__NR_gettimeofday, (UWord)&now, 0, 0);
    recording.run.start = now.tv_sec * 1000000ULL + now.tv_usec;
    recording.run.counts_pages = options.pages_as_heap;
}

void options_finish(void)
{
    enum { ROOM_FOR_WRAPPERS = 50 };

    if (options.pages_as_heap && options.stacks)
        platform_refuse_option("--pages-as-heap=yes",
                               "Pages include the stacks, so leave out --stacks=yes.");
    if (capture_options.verify && capture_options.mode != CAPTURE_SHADOW)
        platform_refuse_option("--verify-stacks=yes",
                               "Only --capture=shadow records stacks to verify.");
    if (watchlist_has_users() && capture_options.mode != CAPTURE_SHADOW)
        platform_refuse_option("--heap-fn", "Only --capture=shadow sees a function return.");
    if (watchlist_counts_references() && !(recording.run.tracked & TRACK_REFS))
        platform_refuse_option("--heap-fn", "The roles ref and unref need --track=refs.");
    if (recording.run.tracked && capture_options.mode != CAPTURE_SHADOW)
        platform_refuse_option("--track", "Only --capture=shadow sees a function return.");
    if (recording.run.tracked && options.pages_as_heap)
        platform_refuse_option("--track", "Only blocks are tracked, so leave out --pages-as-heap.");
    options.pages_as_heap &= options.heap;
    options.is_quiet = VG_(clo_verbosity) == 0;
    options.traces_children = VG_(clo_trace_children);
    options.leak_frames = VG_(clo_backtrace_size);
    settle_walks();
    capture_options.depth = view_options.depth + view_options.skip + ROOM_FOR_WRAPPERS;
    labels_name_start_up = VG_(clo_show_below_main);
    callgrind_numbers_names = VG_(clo_xtree_compress_strings);
    describe_run();
    if (!options.started_in) /* Once, and not for each traced child. */
        memcheck_options_note_idle();

    const HChar *folder = VG_(get_startup_wd)();
    if (!options.started_in && folder) {
        const HChar *argument = text_format("--started-in=%s", folder);

        VG_(insertIndexXA)(VG_(args_for_valgrind), VG_(args_for_valgrind_noexecpass), &argument);
    }
}
