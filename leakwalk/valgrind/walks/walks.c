#include "valgrind/walks/walks.h"

#include "core/base/text.h"
#include "record/heap/heap.h"
#include "record/run/ending.h"
#include "record/scan/own_process.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/code/python_image.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/core_errors.h"
#include "valgrind/platform/ir.h"
#include "valgrind/platform/program_files.h"
#include "valgrind/roots/object_file.h"
#include "valgrind/roots/thread_roots.h"
#include "valgrind/roots/written_pages.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/tail_jumps.h"
#include "valgrind/walks/interruption.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/walks/leak_xml.h"
#include "valgrind/watch/landmarks.h"
#include "valgrind/watch/pools.h"

static struct {
    VG_MINIMAL_JMP_BUF(way_out);
    const char *why_abandoned;
} walk;

void platform_abandon_walk(const char *reason)
{
    walk.why_abandoned = reason;
    VG_MINIMAL_LONGJMP(walk.way_out);
}

void platform_walk_goes_on(void)
{
    const HChar *signal = interruption_pending();

    VG_(message_flush)();
    if (signal)
        platform_abandon_walk(text_format("of %s", signal));
}

static const char *attempt(void (*work)(void *data), void *data)
{
    walk.why_abandoned = NULL;
    interruption_start_walk();
    if (!VG_MINIMAL_SETJMP(walk.way_out))
        work(data);
    return walk.why_abandoned;
}

static void end_walk(void)
{
    own_process_end_scan();
    object_file_close();
    written_pages_forget();
}

static const HChar *symbol_at(const CodeObject *object, Addr address)
{
    const HChar *name;

    if (!object || !VG_(get_fnname_no_cxx_demangle)(code_of(object)->epoch, address, &name, NULL))
        return NULL;
    return text_intern(name);
}

static const HChar *symbol_of_caller(const Call *call)
{
    return symbol_at(call->object, call->address);
}

static const HChar *symbol_of_allocator(ContextId site)
{
    const CodeObject *target = context_call(site)->target_object;
    Addr allocator = heap_allocator_of(site);

    if (!allocator)
        return NULL;
    return symbol_at(target && target->unloaded ? target : object_at(allocator), allocator);
}

static bool is_inferred(const Call *call)
{
    (void)call;
    return capture_options.mode != CAPTURE_SHADOW;
}

void walks_init(void (*add_to_summary)(Output *out))
{
    static Recorder tool = {.scan = own_process_scan,
                            .end_walk = end_walk,
                            .attempt = attempt,
                            .process = &own_process,
                            .knows_blocks_between_walks = true,
                            .report_loss = leak_errors_report,
                            .before_losses = leak_xml_start_check,
                            .after_losses = leak_xml_end_check,
                            .code = {symbol_of_caller, tail_jumps_of, is_inferred},
                            .allocator_of = symbol_of_allocator};

    own_process.find_symbol = python_image_find;
    own_process.open_file = program_file_open;
    tool.leak_output = platform_log(); /* Valgrind prints its errors there. */
    tool.reports_in_xml = VG_(clo_xml);
    tool.add_to_summary = add_to_summary;
    if (capture_options.mode != CAPTURE_SHADOW)
        tool.cure_for_cut_stacks = "Use --capture=shadow for whole ones.";
    landmarks_on_teardown = ending_note_interpreter_shutdown;
    pools_on_large_free = ending_note_large_free;
    if (options.leak_check != LEAK_CHECK_NO) {
        VG_(needs_libc_freeres)();
        VG_(needs_cxx_freeres)();
    }
    ending_init(&tool);
}

void walks_at_end(void)
{
    ending_begin();
}

/* vgdb can ask for the list too, while the program runs. */
void wrapped_show_all_errors(Int verbosity, Bool is_xml, Int lists_errors)
{
    real_show_all_errors(verbosity, is_xml, lists_errors);
    if (program_has_ended())
        ending_print_last_line();
}

static Bool is_entry_to_exit(Addr code_address)
{
    Function function = function_at(code_address);

    return function.name && function.entry == code_address &&
           (!VG_(strcmp)(function.name, "exit") || !VG_(strcasecmp)(function.name, "fpc_do_exit"));
}

static void on_exit_call(void)
{
    thread_roots_note_exit_call(VG_(get_running_tid)());
    ending_note_exit_call();
}

IRSB *walks_instrument(Addr code_address, IRSB *original)
{
    if (!is_entry_to_exit(code_address))
        return original;
    IRSB *out = ir_copy_start(original);
    IR_CALL(out, NULL, on_exit_call, NULL);
    return ir_copy_rest(out, original);
}
