#include "native/writing/outputs.h"

#include "core/answers/chain_text.h"
#include "core/answers/listing.h"
#include "core/answers/loss_stacks.h"
#include "core/answers/retainers.h"
#include "core/answers/suppressing.h"
#include "core/answers/suppression_files.h"
#include "core/answers/why.h"
#include "core/blame/symbols.h"
#include "core/formats/ignoring.h"
#include "core/formats/massif.h"
#include "core/formats/profile_writer.h"
#include "core/graph/sums.h"
#include "core/model/run_limits.h"
#include "core/verdict/summary.h"
#include "native/code/names.h"
#include "native/counting/threads.h"
#include "native/host/host.h"
#include "native/options/options.h"
#include "native/roots/areas.h"
#include "native/roots/memory.h"
#include "native/roots/residence.h"
#include "native/roots/stacks.h"
#include "native/writing/files.h"
#include "native/writing/graphs.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/resources/open_descriptors.h"
#include "record/stacks/context_tree.h"

#include <fcntl.h>
#include <locale.h>

typedef struct {
    const Occasion *occasion;
    Profile profile;
    bool scans_as_it_writes;
    const Graph *graph;      /* For chains. */
    const Graph *last_graph; /* For leaks. */
    int outcome;
} Writing;

static unsigned leak_errors;

static void name_calls(const Array *sites)
{
    for (unsigned id = 0; id < all_calls.count; id++) {
        Call *call = call_by_id(id);
        const SourceFrame *shown = array_last(symbols_of_place(call->object, call->address, false));
        const char *symbol = names_symbol_of(call);

        call->symbol = symbol == shown->function ? NULL : symbol;
    }
    for (size_t i = 0; i < array_size(sites); i++) {
        ContextId site = ARRAY_AT(Share, sites, i)->context;

        if (!context_is_root(site))
            call_by_id(context_by_id(site)->call)->allocator =
                text_intern((const char *)heap_allocator_of(site));
    }
}

static bool is_open(int descriptor)
{
    return fcntl(descriptor, F_GETFD) >= 0;
}

static void enter_copy(const Occasion *occasion)
{
    /* With other threads about, the libraries' locks may be held for ever. */
    bool frees = seen_threads.count == 1;

    this_thread.frees_quietly = true;
    descriptors_keep_only(is_open);
    files_take_over(occasion->process, occasion->log, occasion->scratch,
                    frees ? occasion->free_libraries : NULL);
    uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    if (options_want_walks() && memory_survey() && !recording.run.is_attached) {
        areas_claim_heaps();
        /* What the libraries have just freed would count as a gap, but it is little. */
        recording.probes.find_pinned = residence_find_pinned;
    }
}

static Writing start_writing(const Occasion *occasion)
{
    enter_copy(occasion);
    recording_stop();
    names_ask_about_every_call();

    ProfileFile file = {.profile =
                            recording_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY)};
    ignore_in_file(&file);
    file.profile.next_epoch = occasion->next_epoch;
    return (Writing){occasion, .profile = file.profile};
}

static int finish_writing(const Writing *writing)
{
    names_finish();
    return writing->outcome;
}

static void write_massif(Output *out, void *writing)
{
    massif_write(out, &((Writing *)writing)->profile);
}

static void write_profile(Output *out, void *data)
{
    Writing *writing = data;
    Profile *profile = &writing->profile;

    profile_write_heading(out, &profile->run);
    if (writing->scans_as_it_writes)
        profile->walk = graph_scan_to(out, "as the file is written");
    else if (writing->graph)
        graph_write(out, writing->graph);
    if (options_want_walks())
        name_calls(profile->measures[MEASURE_TOTAL]);
    recording_update_rows(profile);
    profile_write_rest(out, profile);
}

static void save(Writing *writing, const char *path, FileWriter writer, const char *readers)
{
    bool is_compressed = writer == write_profile && text_matches(options.profile_file, "*.gz");
    int error = file_write(path, is_compressed, writer, writing);

    if (error && !writing->occasion->hides_errors)
        print(platform_log(), "Error: cannot write %s: %s.\n", text_escaped(path, ""),
              error == FILE_LACKS_GZIP ? "its name asks for gzip, which is not installed"
                                       : strerror(error));
    else if (!error && !options.is_quiet && !writing->occasion->is_routine)
        print(platform_log(), "Wrote %s; open it with %s\n", text_escaped(path, ""), readers);
    writing->outcome |= error ? OUTCOME_NOT_WRITTEN : 0;
}

static const char *path_of(const char *file, const Occasion *occasion)
{
    const char *path = options_file_of(file, occasion->process);

    return text_starts_with(path, "/dev/") ? path : text_format("%s%s", path, occasion->suffix);
}

static void save_both(Writing *writing)
{
    save(writing, path_of(options.massif_file, writing->occasion), write_massif,
         "ms_print or massif-visualizer");
    if (options.profile_file)
        save(writing, path_of(options.profile_file, writing->occasion), write_profile,
             "leakwalk-report");
}

int outputs_write_present(void *occasion)
{
    Writing writing = start_writing(occasion);

    writing.scans_as_it_writes = options_want_walks();
    save_both(&writing);
    return finish_writing(&writing);
}

int outputs_write_snapshot(void *data)
{
    const Occasion *occasion = data;
    Writing writing = start_writing(occasion);
    Array *snapshots = writing.profile.snapshots;

    array_reverse(snapshots);
    array_truncate(snapshots, 1);
    ARRAY_AT(Snapshot, snapshots, 0)->kind = SNAPSHOT_DETAILED;
    save(&writing, options_absolute_path(occasion->path), write_massif, NULL);
    return finish_writing(&writing);
}

static void scan_to_scratch(Output *out, void *failure)
{
    *(const char **)failure = graph_scan_to(out, "").failure;
}

int outputs_keep_graph(void *occasion)
{
    const char *failure;

    enter_copy(occasion);
    int error = descriptor_write(SCRATCH_DESCRIPTOR, scan_to_scratch, &failure);
    names_finish();
    return error || failure ? OUTCOME_NOT_WRITTEN : 0;
}

static void explain(void *data)
{
    const Writing *writing = data;
    const Graph *graph = writing->graph;

    chains_print_heading(platform_log(), &writing->profile.walk);
    why_print(platform_log(), graph, &(Question){ABOUT_LINES, .count = options.why_sites});

    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, options.why_sites);
    if (graph->block_count)
        retainers_print(platform_log(), graph, &retainers);
}

static void add_leak_kinds(void *data)
{
    Writing *writing = data;

    graph_add_leak_kinds(writing->last_graph, &writing->profile);
}

static void summarise(void *data)
{
    const Writing *writing = data;
    Verdict verdict = verdict_find(&writing->profile, writing->graph);

    summary_print(platform_log(), &writing->profile, &verdict,
                  contexts_overflowed() ? "Raise --max-contexts."
                                        : "Leave out --native for whole ones.");
    run_print_limits(platform_log(), &writing->profile.run, "");
    view_report_unmatched_rules();
}

static uintptr_t number_of_stack(ContextId site)
{
    static HashTable known;

    return loss_stack_number(
        &known, site, heap_allocator_of(site),
        loss_stack_compared_frames(options.leak_resolution, options.leak_frames));
}

static bool report_loss(const LossReport *report, bool prints, bool is_error)
{
    if (record_is_suppressed(report->record, options.leak_frames, names_symbol_of))
        return true;
    leak_errors += is_error;
    if (prints) {
        loss_print_headline(platform_log(), report);
        print(platform_log(), "\n");
        list_stack(platform_log(), loss_stack_view(report->record->context, options.leak_frames));
        print(platform_log(), "\n");
    }
    return false;
}

static void check_leaks(void *data)
{
    Writing *writing = data;
    LossBook book = {.number_of_stack = number_of_stack, .report = report_loss};
    bool is_full = options.leak_check == LEAK_CHECK_FULL;

    if (all_suppressions)
        name_calls(writing->profile.measures[MEASURE_TOTAL]);
    leak_check(platform_log(), &book, writing->last_graph,
               (LeakCheck){.is_full = is_full,
                           .shown_kinds = options.shown_leak_kinds,
                           .error_kinds = options.error_leak_kinds,
                           .most_records = ~0U,
                           .prints_records = true,
                           .prints_cycles = true,
                           .prints_summary = !options.is_quiet});
    if (!options.is_quiet && !is_full && !options.why_sites && writing->last_graph->block_count)
        print(platform_log(),
              "--leak-check=full shows what was lost, and --why=5 what holds the rest.\n");
    writing->outcome |= leak_errors ? OUTCOME_LEAKS : 0;
}

static void find_graphs(Writing *writing)
{
    WalkNote *note = &writing->profile.walk;

    writing->graph = writing->last_graph = graph_scan(note, "as the program ends");

    const Graph *kept = writing->occasion->kept.moment ? graph_from_scratch() : NULL;
    if (kept) {
        const char *failure = note->failure;

        writing->graph = kept;
        *note = writing->occasion->kept;
        note->failure = failure;
    }
    if (writing->last_graph && graph_attempt(add_leak_kinds, writing))
        writing->last_graph = NULL;
}

int outputs_write_last(void *occasion)
{
    Writing writing = start_writing(occasion);

    if (options_want_walks())
        find_graphs(&writing);
    if (options.why_sites && writing.graph)
        graph_attempt(explain, &writing);
    if (!options.is_quiet)
        graph_attempt(summarise, &writing);
    if (host_is_short_of_memory())
        print(platform_log(), "Warning: there was no memory to record all the blocks.\n");
    if (options.leak_check != LEAK_CHECK_NO && writing.last_graph)
        graph_attempt(check_leaks, &writing);
    save_both(&writing);
    return finish_writing(&writing);
}
