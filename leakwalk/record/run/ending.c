#include "record/run/ending.h"

#include "core/answers/chain_text.h"
#include "core/answers/retainers.h"
#include "core/answers/retention_tree.h"
#include "core/answers/why.h"
#include "core/base/text.h"
#include "core/formats/xtree_file.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/run/closing_summary.h"
#include "record/run/holder_walks.h"
#include "record/run/leak_checks.h"
#include "record/run/profile_walks.h"
#include "record/run/state.h"
#include "record/saving/writers.h"

typedef struct {
    Output *out;
    const char *moment;
} Report;

/* The findings then say all that there is to say. */
static bool all_are_lost(const Graph *graph)
{
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (!leak_kind_is_lost(graph->kind[block]))
            return false;
    }
    return true;
}

static void explain_graph(const Graph *graph, void *data)
{
    const Report *wanted = data;
    Output *out = wanted->out;
    WalkNote walk = walk_note(wanted->moment);
    const SavedFile *tree_file = run_state.ending.retention_file;
    bool is_implied = !options.is_quiet && !why_was_asked_for();

    profile_walks_keep(graph, walk);
    holder_walks_use(graph);
    closing_use_graph(graph, NULL);
    if (is_implied && all_are_lost(graph))
        return;
    chains_print_heading(out, &walk);
    why_print(out, graph,
              &(Question){ABOUT_LINES, .count = options.why_sites, .skips_lost = is_implied});

    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, options.why_sites);
    if (graph->block_count)
        retainers_print(out, graph, &retainers);
    if (tree_file) {
        const char *path = saving_path(tree_file);
        Xtree xtree = retention_tree(graph, &retention, xtree_is_massif_name(path));

        saving_report(tree_file, write_tree(path, &xtree), out);
    }
}

static void explain_heap(Output *out, const char *moment)
{
    profile_walks_forget();
    walk_heap(walk_log(), walk_options(), explain_graph, &(Report){out, moment});
    /* This needs far less memory, so it may work where the walk above has failed. */
    profile_walks_keep_by_scanning(moment);
}

static void explain_heap_after_summary(const char *moment)
{
    buffer_destroy(&run_state.ending.why_report);
    run_state.ending.why_report = buffer_start();
    explain_heap(&run_state.ending.why_report.out, moment);
}

static void explain_growth(void)
{
    run_state.ending.walked_size = heap_ledger.live.heap;
    if (options.why_at_peak)
        explain_heap_after_summary("near its peak");
    else
        explain_heap(platform_log(), "as it passes --why-at");
}

/* --why-at=peak walks each time the heap grows by an eighth: in all, nine walks of the final heap.
 */
static void on_growth(void)
{
    ULong size = heap_ledger.live.heap;

    if (size >= saving_next_size())
        saving_note_growth();
    if (size >= run_state.ending.next_size) {
        run_state.ending.next_size = options.why_at_peak ? size + size / 8 + 1 : ~0ULL;
        if (!run_state.ending.has_begun && !run_state.walk.why_impossible)
            explain_growth();
    }

    ULong next_turn = run_state.recorder->schedules_looks ? ~0ULL : holder_walks_take_turn();

    heap_state.alarm_bytes = MIN(saving_next_size(), MIN(run_state.ending.next_size, next_turn));
}

void ending_init(const Recorder *recorder)
{
    run_state.recorder = recorder;
    run_state.ending.next_size = options.why_at_bytes ?: options.why_at_peak ? 1 : ~0ULL;
    leak_checks_init();
    profile_walks_init();
    if (options.retention_file)
        run_state.ending.retention_file =
            saving_add((SavedFile){"--retention-file", .pattern = options.retention_file});
    if (options.xtree_leak)
        run_state.ending.leak_file =
            saving_add((SavedFile){"--xtree-leak-file", .pattern = options.xtree_leak_file});
    heap_state.on_alarm = on_growth;
    on_growth();
}

bool ending_wants_exit_walk(void)
{
    return options.why_sites || holder_walks_are_wanted();
}

static void begin_at(const char *moment)
{
    /* What an earlier walk has kept is better than a walk that is sure to fail. */
    if (run_state.walk.why_impossible)
        return;
    /* A program can outlive its interpreter, and then the larger heap is the one to explain. */
    if (run_state.ending.teardown_size && heap_ledger.live.heap > run_state.ending.teardown_size) {
        run_state.ending.has_begun = false;
        run_state.ending.teardown_size = 0;
        profile_walks_forget();
    }
    if (run_state.ending.has_begun)
        return;
    heap_pause();
    run_state.ending.has_begun = true;
    closing_prepare_sections(moment);
    if (options.why_at_peak) {
        if (heap_ledger.live.heap > run_state.ending.walked_size ||
            !run_state.ending.why_report.bytes)
            explain_growth();
    } else if (options.why_sites && !run_state.ending.walked_size) {
        explain_heap_after_summary(
            options.why_at_bytes ? "at the end, having never reached --why-at" : moment);
    }
    closing_complete_sections();
    profile_walks_keep_by_scanning(moment);
}

void ending_begin(void)
{
    begin_at("as the program ends");
}

void ending_note_large_free(void)
{
    holder_walks_note_teardown(false);
}

void ending_note_interpreter_shutdown(void)
{
    if (run_state.ending.has_begun && !run_state.ending.teardown_size)
        return;
    recording_note_shutdown();
    holder_walks_note_teardown(true);
    begin_at("as the interpreter shuts down");
    run_state.ending.teardown_size = MAX(run_state.ending.teardown_size, heap_ledger.live.heap);
}

static bool has_cxx_library(void)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        if (text_matches(text_file_name(object_by_id(id)->path), "lib*c++.so*"))
            return true;
    }
    return false;
}

void ending_note_exit_call(void)
{
    if (has_cxx_library() || pools_are_in_use)
        ending_note_large_free();
    else
        run_state.holders.watches_exit_handlers = true;
    ending_begin();
}

void ending_stop_recording(void)
{
    run_state.holders.watches_exit_handlers = false;
    saving_write_final();
    recording_stop();
    closing_take_profile();
    profile_walks_take_last();
}

static void summarise_once(const Graph *graph, const char *failure)
{
    if (run_state.ending.has_summarised)
        return;
    closing_print(graph, failure);
    run_state.ending.has_summarised = true;
    if (array_size(run_state.ending.why_report.bytes))
        print(platform_log(), "%s%s\n", options.is_quiet ? "" : "\n",
              buffer_text(&run_state.ending.why_report));
}

static void use_last_graph(const Graph *graph, void *data)
{
    const LeakCheck *check = data;
    const LossBook *book = &run_state.leaks.book;
    const SavedFile *tree_file = run_state.ending.leak_file;
    Output *out = platform_log();

    profile_walks_add_last_graph(graph);
    summarise_once(graph, NULL);
    if (!check->is_full && !check->prints_summary)
        return;
    leak_checks_run(out, graph, *check);
    if (tree_file)
        saving_report(tree_file, leak_checks_write_tree(saving_path(tree_file), graph->arena), out);
    if (!check->prints_summary)
        return;
    if (!check->is_full && !options.why_sites && graph->block_count &&
        !(book->suggests_tracking && book->totals[LEAK_DEFINITE].blocks))
        print(out, "--leak-check=full shows what was lost, and --why=5 what holds the rest.\n");
    print(out, "\n");
}

/* The check comes first, so that it is made even if memory runs out for a file that nobody asked
 * for. */
static void check_and_keep(const Graph *graph, void *check)
{
    use_last_graph(graph, check);
    profile_walks_add_unasked(graph);
}

EndingOutcome ending_finish(void)
{
    LeakCheck check = leak_checks_usual(options.leak_check == LEAK_CHECK_FULL);
    const char *failure = options_want_walks() ? run_state.walk.why_impossible : NULL;

    check.prints_summary &= options.leak_check != LEAK_CHECK_NO;
    if (run_state.ending.leak_file)
        check.prints_records = check.prints_cycles = false;
    if (check.is_full || check.prints_summary || profile_walks_want_last_graph())
        failure = leak_checks_walk(walk_log(), check, options.heuristics, check_and_keep, &check);
    summarise_once(NULL, failure);
    profile_walks_write_last(failure);
    if (run_state.leaks.errors)
        return ENDING_LEAKS;
    return run_state.leaks.missed_errors ? ENDING_NOT_CHECKED : ENDING_CLEAN;
}

void ending_print_last_line(void)
{
    profile_walks_print_command(platform_log());
}
