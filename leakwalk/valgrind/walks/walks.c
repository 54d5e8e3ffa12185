#include "valgrind/walks/walks.h"

#include "core/answers/chain_text.h"
#include "core/answers/retainers.h"
#include "core/answers/retention_tree.h"
#include "core/answers/why.h"
#include "core/formats/xtree_file.h"
#include "core/model/pools.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/saving/saving.h"
#include "record/saving/writers.h"
#include "valgrind/code/functions.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/ir.h"
#include "valgrind/roots/thread_roots.h"
#include "valgrind/walks/closing_summary.h"
#include "valgrind/walks/idle_walks.h"
#include "valgrind/walks/interpreter.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/walks/profile_walks.h"
#include "valgrind/walks/walk.h"
#include "valgrind/watch/landmarks.h"
#include "valgrind/watch/pools.h"

static struct {
    ULong next_size;
    ULong walked_size;                     /* At the latest walk for --why-at. */
    Buffer why_report, interpreter_report; /* They wait for the summary, which comes first. */
    Bool has_ended;
    ULong teardown_size; /* The heap's, if it was a teardown that ended the walks. */
    void (*summarise)(const Graph *graph); /* NULL once it has. */
    const SavedFile *retention_file, *leak_file;
} walks = {.next_size = ~0ULL};

static void on_teardown(void);

static void on_large_free(void)
{
    if (!walks.has_ended)
        closing_look_before_teardown(true);
}

void walks_init(void)
{
    landmarks_on_teardown = on_teardown;
    pools_on_large_free = on_large_free;
    if (options.why_at_bytes || options.why_at_peak)
        walks.next_size = options.why_at_bytes ?: 1;
    profile_walks_init();
    if (options.retention_file)
        walks.retention_file =
            saving_add((SavedFile){"--retention-file", .pattern = options.retention_file});
    if (options.xtree_leak)
        walks.leak_file =
            saving_add((SavedFile){"--xtree-leak-file", .pattern = options.xtree_leak_file});
    if (options.leak_check != LEAK_CHECK_NO) {
        VG_(needs_libc_freeres)();
        VG_(needs_cxx_freeres)();
    }
}

typedef struct {
    Output *out;
    const HChar *moment;
} Report;

static void explain_graph(const Graph *graph, void *data)
{
    const Report *wanted = data;
    Output *out = wanted->out;
    WalkNote walk = {wanted->moment, .heap_bytes = heap_ledger.live.heap,
                     .time = clock_now(&recording.clock)};

    profile_walks_keep(graph, walk);
    chains_print_heading(out, &walk);
    why_print(out, graph, &(Question){ABOUT_LINES, .count = options.why_sites});

    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, options.why_sites);
    if (graph->block_count)
        retainers_print(out, graph, &retainers);
    if (walks.retention_file) {
        const HChar *path = saving_path(walks.retention_file);
        Xtree xtree = retention_tree(graph, &retention, xtree_is_massif_name(path));

        saving_report(walks.retention_file, write_tree(path, &xtree), out);
    }
}

static void explain_heap(Output *out, const HChar *moment)
{
    profile_walks_forget();
    walk_heap(walk_log(), walk_options(), explain_graph, &(Report){out, moment});
    profile_walks_keep_by_scanning(
        moment); /* That needs far less memory, so it may work where this failed. */
}

static void explain_heap_later(const HChar *moment)
{
    buffer_destroy(&walks.why_report);
    walks.why_report = buffer_start();
    explain_heap(&walks.why_report.out, moment);
}

static void walk_for_growth(void)
{
    walks.walked_size = heap_ledger.live.heap;
    if (!options.why_at_peak) {
        explain_heap(platform_log(), "as it passes --why-at");
        return;
    }
    explain_heap_later("near its peak");
}

ULong walks_next_size(void)
{
    return walks.next_size;
}

/* Steps of an eighth cost nine walks of the final heap in all. */
void walks_note_growth(void)
{
    walks.next_size =
        options.why_at_peak ? heap_ledger.live.heap + heap_ledger.live.heap / 8 + 1 : ~0ULL;
    if (!walks.has_ended)
        walk_for_growth();
}

/* A program can outlive its interpreter, and then the larger heap is the one to explain. */
static void end_walks(const HChar *moment)
{
    if (walks.teardown_size && heap_ledger.live.heap > walks.teardown_size) {
        walks.has_ended = False;
        walks.teardown_size = 0;
        profile_walks_forget();
    }
    if (walks.has_ended)
        return;
    heap_pause();
    walks.has_ended = True;
    buffer_destroy(&walks.interpreter_report);
    walks.interpreter_report = buffer_start();
    interpreter_describe_heap(&walks.interpreter_report.out, moment);
    idle_walks_at_end();
    if (options.why_at_peak) {
        if (heap_ledger.live.heap > walks.walked_size || !walks.why_report.bytes)
            walk_for_growth();
    } else if (options.why_sites && !walks.walked_size) {
        explain_heap_later(options.why_at_bytes ? "at the end, having never reached --why-at"
                                                : moment);
    }
    profile_walks_keep_by_scanning(moment);
}

void walks_at_end(void)
{
    end_walks("as the program ends");
}

static void on_teardown(void)
{
    if (walks.has_ended && !walks.teardown_size)
        return;
    if (!walks.has_ended) /* It frees nearly all, so this is in place of the leak check's work. */
        closing_look_before_teardown(false);
    end_walks("as the interpreter shuts down");
    walks.teardown_size = MAX(walks.teardown_size, heap_ledger.live.heap);
}

static Bool has_cxx_library(void)
{
    for (UInt id = 0; id < all_objects.count; id++) {
        if (text_matches(text_file_name(object_by_id(id)->path), "lib*c++.so*"))
            return True;
    }
    return False;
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
    if (!walks.has_ended && (has_cxx_library() || pools_are_in_use))
        closing_look_before_teardown(true);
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

static LeakCheck last_check(void)
{
    return (LeakCheck){.is_full = options.leak_check == LEAK_CHECK_FULL,
                       .shown_kinds = options.shown_leak_kinds,
                       .error_kinds = options.error_leak_kinds,
                       .most_records = ~0U,
                       .prints_records = !walks.leak_file,
                       .prints_cycles = !walks.leak_file && !VG_(clo_xml),
                       .prints_summary = options.leak_check != LEAK_CHECK_NO &&
                                         VG_(clo_verbosity) > 0 && !VG_(clo_xml)};
}

static void summarise_once(const Graph *graph)
{
    if (!walks.summarise)
        return;
    walks.summarise(graph);
    walks.summarise = NULL;
    if (array_size(walks.interpreter_report.bytes))
        VG_(umsg)("%s\n", buffer_text(&walks.interpreter_report));
    if (array_size(walks.why_report.bytes))
        VG_(umsg)("%s%s\n", VG_(clo_verbosity) > 0 ? "\n" : "", buffer_text(&walks.why_report));
}

static void use_last_graph(const Graph *graph, void *data)
{
    const LeakCheck *check = data;

    profile_walks_add_last_graph(graph);
    summarise_once(graph);
    if (!check->is_full && !check->prints_summary)
        return;
    leak_check(platform_log(), &loss_book, graph, *check);
    if (walks.leak_file)
        saving_report(walks.leak_file,
                      leak_errors_write_tree(saving_path(walks.leak_file), graph->arena),
                      platform_log());
    if (check->prints_summary && !check->is_full && !options.why_sites && graph->block_count &&
        !(loss_book.suggests_tracking && loss_book.totals[LEAK_DEFINITE].blocks))
        VG_(umsg)("--leak-check=full shows what was lost, and --why=5 what holds the rest.\n");
    if (check->prints_summary)
        VG_(umsg)("\n");
}

void walks_check_leaks(void (*summarise)(const Graph *graph))
{
    LeakCheck check = last_check();
    ScanOptions scan = walk_options_for_leaks();

    scan.finds_classes = check.is_full; /* Only cycles name them. */
    walks.summarise = summarise;
    if (check.is_full || check.prints_summary || profile_walks_want_last_graph())
        walk_heap(walk_log(), scan, use_last_graph, &check);
    summarise_once(NULL);
    profile_walks_write_last();
}
