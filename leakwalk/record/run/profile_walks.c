#include "record/run/profile_walks.h"

#include "core/base/text.h"
#include "core/formats/profile_writer.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "core/saving/file_output.h"
#include "record/heap/epochs.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/run/call_names.h"
#include "record/run/leak_checks.h"
#include "record/run/side_notes.h"
#include "record/run/state.h"
#include "record/run/walk.h"
#include "record/saving/file_names.h"
#include "record/track/use/use_recorder.h"

void profile_walks_init(void)
{
    if (options.profile_file)
        run_state.file.saved =
            saving_add((SavedFile){"--profile-file", options.profile_file, profile_walks_write,
                                   "leakwalk-report", .ends_itself = true});
}

/* The massif file is the first. Its readers' patterns, such as massif.out.*, must not match this.
 */
static const char *unasked_path(void)
{
    const char *massif = saving_path(saving_file(0));

    return text_format("%sleakwalk.out.%d",
                       text_intern_part(massif, text_file_name(massif) - massif),
                       recording.run.pid);
}

/* If the verdict turns out to have a finding. */
static bool may_save_unasked(void)
{
    return !run_state.file.saved && !options.is_quiet && !file_is_stream(saving_file(0)->path);
}

static bool must_save_unasked(void)
{
    return may_save_unasked() && run_state.summary.has_findings;
}

static const char *last_path(void)
{
    return run_state.file.saved ? saving_path(run_state.file.saved) : unasked_path();
}

static Profile whole_profile(void)
{
    Profile profile = recording_shown_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY);

    profile.use = use_recorder_profile();
    return profile;
}

static void write_rest(Output *out, Profile profile, WalkNote walk)
{
    side_notes_collect();
    profile.walk = walk;
    recording_update_rows(&profile);
    if (options_want_walks())
        call_names_fill(&profile);
    profile_write_rest(out, &profile);
}

/* After the OOM killer, the latest walk of --write-every is all that says what held the heap. */
static bool must_keep_saved_graph(void)
{
    return run_state.file.has_saved_graph && run_state.recorder->has_ended &&
           run_state.recorder->has_ended();
}

static void write_present(Output *out, const void *path)
{
    profile_write_heading(out, &recording.run);

    WalkNote walk =
        options_want_walks() ? walk_write_scan(out, "as the file is written") : (WalkNote){0};
    Profile profile = whole_profile();
    if (run_state.file.saved && path == saving_path(run_state.file.saved) &&
        !file_is_stream(path)) {
        if (walk.failure && must_keep_saved_graph())
            file_output_spoil(out, ESRCH);
        else
            run_state.file.has_saved_graph = walk.moment && !walk.failure;
    }
    profile.next_epoch = options_want_walks() ? epoch_begin() : 0;
    write_rest(out, profile, walk);
    profile_destroy(&profile);
}

const char *profile_walks_write(const char *path)
{
    return file_write(path, write_present, path);
}

void profile_walks_forget(void)
{
    walk_finish_aside(&run_state.file.keeping, NULL);
    scratch_close(run_state.file.kept_graph);
    run_state.file.kept_graph = NULL;
    run_state.file.kept_walk = (WalkNote){0};
}

static void give_up_keeping(const char *error)
{
    const char *failure = text_format("its temporary file could not be written: %s", error);

    profile_walks_forget();
    run_state.file.kept_walk.failure = failure;
    if (run_state.file.saved)
        print(platform_log(), "Error: the profile file will have no graph, because %s.\n", failure);
}

/* Where to write the graph. NULL if none is wanted, or none can be kept. */
static Output *start_keeping(void)
{
    WalkNote kept = run_state.file.kept_walk;

    if (!(run_state.file.saved || may_save_unasked()) || !options_want_walks() || kept.moment ||
        kept.failure)
        return NULL;
    profile_walks_forget();
    run_state.file.changes_when_kept = heap_ledger.changes;
    run_state.file.kept_graph = scratch_open(last_path());
    if (run_state.file.kept_graph)
        return scratch_output(run_state.file.kept_graph);
    give_up_keeping("no folder would take it");
    return NULL;
}

static void finish_keeping(WalkNote walk)
{
    const char *error = scratch_error(run_state.file.kept_graph);

    run_state.file.kept_walk = walk;
    if (error)
        give_up_keeping(error);
}

void profile_walks_keep(const Graph *graph, WalkNote walk)
{
    Output *scratch = start_keeping();

    if (scratch) {
        walk_write_graph(scratch, graph);
        finish_keeping(walk);
    }
}

void profile_walks_keep_unasked(const Graph *graph, const char *moment)
{
    if (may_save_unasked() && !options.why_sites) {
        profile_walks_forget();
        profile_walks_keep(graph, walk_note(moment));
    }
}

static bool send_scan(Output *result, void *moment)
{
    return !walk_write_scan(result, moment).failure;
}

void profile_walks_keep_by_scanning(const char *moment)
{
    Output *scratch = run_state.file.saved ? start_keeping() : NULL;

    /* A side walk has all the lines read first. */
    if (scratch && !options.reads_lines_only_for_leaks &&
        (run_state.file.keeping = walk_aside(send_scan, (void *)moment)))
        run_state.file.kept_walk = walk_note(moment);
    else if (scratch)
        finish_keeping(walk_write_scan(scratch, moment));
}

static void wait_for_kept_graph(void)
{
    if (!run_state.file.keeping)
        return;
    if (walk_finish_aside(&run_state.file.keeping, scratch_output(run_state.file.kept_graph)))
        finish_keeping(run_state.file.kept_walk);
    else
        run_state.file.kept_walk = (WalkNote){.failure = "its walk was cut short"};
}

void profile_walks_take_last(void)
{
    if (run_state.file.saved || may_save_unasked()) {
        run_state.file.last = whole_profile();
        run_state.file.last.next_epoch = ~(Epoch)0; /* Nothing comes after it. */

        /* Another thread may yet ask for files. */
        run_state.file.last.own_usages = run_state.file.last.own_usages ?: NEW_ARRAY(PackedUsage *);
        timeline_give_lent(&recording.timeline, run_state.file.last.own_usages);
    }
    run_state.file.has_changed_since_kept =
        !run_state.file.kept_walk.moment ||
        run_state.file.changes_when_kept != heap_ledger.changes || pools_are_in_use;
}

bool profile_walks_want_last_graph(void)
{
    return run_state.file.saved && options_want_walks() &&
           (run_state.file.has_changed_since_kept || options.has_suppressions ||
            options.reads_lines_only_for_leaks);
}

void profile_walks_add_last_graph(const Graph *graph)
{
    if (run_state.file.saved)
        leak_checks_add_kinds(graph, &run_state.file.last);
}

void profile_walks_add_unasked(const Graph *graph)
{
    if (must_save_unasked()) {
        leak_checks_add_kinds(graph, &run_state.file.last);
        profile_walks_keep(graph, walk_note("after the program has ended"));
    }
}

static void write_last(Output *out, const void *last_failure)
{
    WalkNote walk = run_state.file.kept_walk;

    profile_write_heading(out, &recording.run);
    const char *error = walk.moment ? scratch_copy(run_state.file.kept_graph, out) : NULL;
    if (error)
        walk =
            (WalkNote){.failure = text_format("its temporary file could not be read: %s", error)};
    if (!walk.failure && !run_state.file.last.lost_through)
        walk.failure = last_failure;
    write_rest(out, run_state.file.last, walk);
}

static void write_unasked(const char *failure)
{
    const char *path = file_usable_path(unasked_path());
    const char *error = file_write(path, write_last, failure);

    if (error)
        print(platform_log(), "Error: cannot write %s: %s.\n", text_escaped(path, ""), error);
    else
        run_state.file.unasked_path = path;
}

static bool nothing_is_lost(void)
{
    const Profile *last = &run_state.file.last;

    return last->measures[MEASURE_LEAKED] && !usage_total(last->measures[MEASURE_LEAKED]).blocks;
}

void profile_walks_write_last(const char *failure)
{
    const SavedFile *file = run_state.file.saved;

    wait_for_kept_graph();
    if (must_save_unasked())
        write_unasked(failure);
    if (!file)
        return;
    /* To read debug info takes longer than a short test does. */
    if (options.reads_lines_only_for_leaks && nothing_is_lost())
        options.reads_lines = false;
    if (failure && !run_state.file.kept_walk.moment && must_keep_saved_graph()) {
        print(platform_log(),
              "Note: the profile file is kept from its last walk. The one that ends "
              "in .end has the final amounts.\n");
        saving_add_suffix(file, ".end");
    }
    saving_report(file, file_write(saving_path(file), write_last, failure), platform_log());
}

void profile_walks_print_command(Output *out)
{
    const char *path = run_state.file.unasked_path;

    if (path)
        print(out, "To explore this run: leakwalk-report html -o %s %s\n",
              file_name_for_shell(text_format("%s.html", text_file_name(path))),
              file_name_for_shell(path));
}
