#include "valgrind/options/options.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/formats/callgrind.h"
#include "core/options/command_line.h"
#include "record/heap/recording.h"
#include "valgrind/arch/arch.h"
#include "valgrind/options/memcheck_options.h"
#include "valgrind/platform/core_errors.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/known_heaps.h"
#include "valgrind/watch/watchlist.h"

static const HChar *take_heap_function_line(HChar *line)
{
    static const HChar option[] = "--heap-fn=";

    return watchlist_add_line(
        without_quotes(line + (text_starts_with(line, option) ? sizeof option - 1 : 0)));
}

static void take_heap_option(const HChar *name, const HChar *argument, const HChar *value)
{
    if (VG_STREQ(name, "--heaps")) {
        watchlist_heaps = parse_set(argument, value, KNOWN_HEAP_NAMES);
    } else if (VG_STREQ(name, "--heap-fns-file")) {
        parse_lines_file(argument, options_absolute_path(value), take_heap_function_line);
        watchlist_end_file();
    } else {
        const HChar *problem = watchlist_add(value);

        if (problem)
            platform_refuse_option(argument,
                                   text_format("That describes no function: %s.", problem));
    }
}

/* The core starts the XML before it calls us again, so this is added to mark the last option. */
static const HChar *const end_marker = "--end-of-options";

static void at_end_marker(void)
{
    VG_(dropTailXA)(VG_(args_for_valgrind), 1);
    if (VG_(clo_xml))
        VG_(clo_toolname) = "memcheck";
}

static void change(const Option *option, const HChar *argument)
{
    const HChar *sign = VG_(strchr)(argument, '=');

    if (!sign || !option_accepts(option, sign + 1)) {
        VG_(umsg)("Warning: ignored %s, since --help lists no such value.\n",
                  text_escaped(argument, ""));
        return;
    }
    options_take(argument);
    options_settle_change();
    if (options.leak_check != LEAK_CHECK_NO) {
        VG_(needs_libc_freeres)();
        VG_(needs_cxx_freeres)();
    }
}

/* The core is shown every row, since that is how --help-dyn-options gets its list. */
static Bool take_from_table(const HChar *argument)
{
    const Option *named = option_named(argument);

    for (const Option *option = option_table; option < option_table + option_count; option++) {
        Clo_Mode modes = option->flags & OPTION_CAN_CHANGE ? cloPD : cloP;

        if (!(option->flags & FOR_TOOL) ||
            !VG_(check_clom)(modes, argument, option->name, option == named))
            continue;
        if (VG_(Clo_Mode)() == cloD)
            change(option, argument);
        else
            options_take(argument);
        return True;
    }
    return False;
}

static Bool process_option(const HChar *argument)
{
    if (argument == end_marker) {
        at_end_marker();
        return True;
    }
    if (VG_(Clo_Mode)() == cloP && option_is_of_command(argument))
        platform_refuse_option(argument,
                               "Valgrind cannot take that. Give it to the leakwalk command.");
    if (memcheck_option_is_idle(argument) || take_from_table(argument))
        return True;
    if (!VG_(replacement_malloc_process_cmd_line_option)(argument))
        return False;
    options_add_as_typed(argument);
    return True;
}

static void write_to_output(Output *out, const char *bytes, size_t count)
{
    (void)out;
    VG_(printf)("%s", text_intern_part(bytes, count));
}

static void print_help(void)
{
    options_print_help(&(Output){write_to_output});
}

static void print_debug_help(void)
{
    options_print_hidden(&(Output){write_to_output});
}

void options_follow_valgrind(void)
{
    options.is_quiet = VG_(clo_verbosity) == 0;
    options.traces_children = VG_(clo_trace_children);
    options.leak_frames = VG_(clo_backtrace_size);
}

const HChar *options_last_value(const HChar *name)
{
    const HChar *forms[] = {text_format("--%s=*", name), text_format("--leakwalk:%s=*", name),
                            NULL};

    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i-- > 0;) {
        const HChar *argument = *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i);

        if (text_matches_any(argument, forms))
            return VG_(strchr)(argument, '=') + 1;
    }
    return NULL;
}

/* Newer Valgrinds refuse 1, which elsewhere means 2: a record always has the allocator's caller. */
static void raise_one_caller(void)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar **argument = VG_(indexXA)(VG_(args_for_valgrind), i);

        if (VG_STREQ(*argument, "--num-callers=1") ||
            VG_STREQ(*argument, "--leakwalk:num-callers=1"))
            *argument = "--num-callers=2";
    }
}

void options_register(void)
{
    options_start((OptionHost){FOR_TOOL, ARCH_NAME, ARCH_ADDRESS_MASK, VG_(get_startup_wd)(),
                               take_heap_option});
    memcheck_options_adopt();
    raise_one_caller();
    VG_(addToXA)(VG_(args_for_valgrind), &end_marker);
    VG_(needs_command_line_options)(process_option, print_help, print_debug_help);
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
    recording.run.options = options.as_typed;
    recording.run.tracked = options.tracked;
    recording.run.time_unit = options.time_unit;
    recording.run.pid = VG_(getpid)();
    system_call(__NR_gettimeofday, (UWord)&now, 0, 0);
    recording.run.start = now.tv_sec * 1000000ULL + now.tv_usec;
    recording.run.counts_pages = options.pages_as_heap;
}

void options_finish(void)
{
    enum { ROOM_FOR_WRAPPERS = 50 };

    options.writes_xml = VG_(clo_xml);
    options.watches_functions = watchlist_has_users();
    options.watches_references = watchlist_counts_references();
    options.error_status = (Int)VG_(strtoll10)(options_last_value("error-exitcode") ?: "0", NULL);
    options.has_suppressions = options_last_value("suppressions");
    options_settle();
    options_follow_valgrind();
    capture_options.mode = options.capture;
    capture_options.verify = options.verifies_stacks;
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
