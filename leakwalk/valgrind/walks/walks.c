#include "tool/walks.h"

#include "base/ir.h"
#include "output/leak_check.h"
#include "output/retainers.h"
#include "output/why.h"
#include "profile/ledger.h"
#include "stacks/functions.h"
#include "tool/options.h"
#include "tool/profile_walks.h"
#include "tool/saving.h"
#include "walk/thread_roots.h"

static struct {
    ULong next_size;
    ULong walked_size; /* At the latest walk for --why-at. */
    XArray *peak_report;
    Bool has_ended;
    const SavedFile *retention_file, *leak_file;
} walks = {.next_size = ~0ULL};

void walks_init(void)
{
    if (options.why_at_bytes || options.why_at_peak)
        walks.next_size = options.why_at_bytes ?: 1;
    if (options.retention_file)
        walks.retention_file = saving_declare("--retention-file", options.retention_file);
    if (options.xtree_leak)
        walks.leak_file = saving_declare("--xtree-leak-file", options.xtree_leak_file);
    if (options.leak_check != LEAK_CHECK_NO) {
        VG_(needs_libc_freeres)();
        VG_(needs_cxx_freeres)();
    }
}

static void explain_heap(Printer print, const HChar *moment)
{
    Graph graph = graph_build(options.heuristics, VG_(clo_verbosity) > 0 ? VG_(umsg) : NULL);
    Folding chains = folding_start(&graph, graph.holder);

    holdings_print_heading(print, moment, ledger.live.heap);
    if (why_lines(print, &chains, usage_measure(MEASURE_LIVE), options.why_sites) == 0)
        print("Nothing is live, so there is nothing to explain.\n");
    profile_walks_keep(&chains, moment);
    folding_destroy(&chains);

    Retention retention = retention_compute(&graph);
    if (graph.blocks.count)
        retainers_print(print, &graph, &retention, options.why_sites);
    if (walks.retention_file) {
        const HChar *path = saving_path(walks.retention_file);

        saving_report(path, retainers_write(path, &graph, &retention), print);
    }
    retention_destroy(&retention);
    graph_destroy(&graph);
}

static UInt print_to_peak_report(const HChar *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_append(walks.peak_report, format, arguments);
    va_end(arguments);
    return 0;
}

static void walk_for_growth(void)
{
    walks.walked_size = ledger.live.heap;
    if (!options.why_at_peak) {
        explain_heap(VG_(umsg), "as it passes --why-at");
        return;
    }
    if (walks.peak_report)
        VG_(deleteXA)(walks.peak_report);
    walks.peak_report = NEW_ARRAY(HChar);
    explain_heap(print_to_peak_report, "near its peak");
}

ULong walks_next_size(void)
{
    return walks.next_size;
}

/* Steps of an eighth cost nine walks of the final heap in all. */
void walks_note_growth(void)
{
    walks.next_size = options.why_at_peak ? ledger.live.heap + ledger.live.heap / 8 + 1 : ~0ULL;
    if (!walks.has_ended)
        walk_for_growth();
}

void walks_at_end(void)
{
    if (walks.has_ended)
        return;
    ledger_pause();
    walks.has_ended = True;
    if (options.why_at_peak) {
        if (ledger.live.heap > walks.walked_size || !walks.peak_report)
            walk_for_growth();
        VG_(umsg)("%s", text_finish(walks.peak_report));
    } else if (options.why_sites && !walks.walked_size) {
        explain_heap(VG_(umsg), options.why_at_bytes ? "at the end, having never reached --why-at"
                                                     : "as the program ends");
    }
    profile_walks_at_end();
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
    walks_at_end();
}

IRSB *walks_instrument(Addr code_address, IRSB *original)
{
    if (!is_entry_to_exit(code_address))
        return original;
    IRSB *out = ir_copy_start(original);
    IR_CALL(out, NULL, on_exit_call, NULL);
    return ir_copy_rest(out, original);
}

void walks_check_leaks(void)
{
    LeakCheck check = {.is_full = options.leak_check == LEAK_CHECK_FULL,
                       .shown_kinds = options.shown_leak_kinds,
                       .error_kinds = options.error_leak_kinds,
                       .most_records = ~0U,
                       .with_summary = VG_(clo_verbosity) > 0 && !VG_(clo_xml),
                       .xtree_path = walks.leak_file ? saving_path(walks.leak_file) : NULL};

    if (options.leak_check == LEAK_CHECK_NO || (!check.is_full && !check.with_summary))
        return;
    Graph graph = graph_build(options.heuristics, VG_(clo_verbosity) > 0 ? VG_(umsg) : NULL);
    const HChar *error = leak_check(&graph, check);
    if (check.xtree_path)
        saving_report(check.xtree_path, error, VG_(umsg));
    if (check.with_summary && !check.is_full && !options.why_sites && graph.blocks.count)
        VG_(umsg)("--leak-check=full shows what was lost, and --why=5 what holds the rest.\n");
    if (check.with_summary)
        VG_(umsg)("\n");
    graph_destroy(&graph);
}
