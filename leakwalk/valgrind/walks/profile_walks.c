#include "valgrind/walks/profile_walks.h"

#include "core/formats/profile_writer.h"
#include "core/graph/sums.h"
#include "core/model/pools.h"
#include "core/saving/file.h"
#include "record/heap/epochs.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/saving/saving.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/options/options.h"
#include "valgrind/saving/scratch.h"
#include "valgrind/walks/call_symbols.h"
#include "valgrind/walks/walk.h"

static const SavedFile *saved_file;

static struct {
    ScratchFile *data;
    WalkNote walk;
    ULong changes; /* The ledger's, at that moment. */
} kept;

static struct {
    Profile profile;
    Bool has_changed_since_kept;
} last;

void profile_walks_init(void)
{
    if (options.profile_file)
        saved_file =
            saving_add((SavedFile){"--profile-file", options.profile_file, profile_walks_write,
                                   "leakwalk-report", .ends_itself = True});
}

static Bool walks_are_wanted(void)
{
    return options.leak_check != LEAK_CHECK_NO || options.why_sites;
}

static WalkNote scan_into(Output *out, const HChar *moment)
{
    const HChar *failure = walk_write_graph(out, NULL);

    return (WalkNote){failure ? NULL : moment, heap_ledger.live.heap, failure,
                      clock_now(&recording.clock)};
}

static void write_rest(Output *out, Profile profile, WalkNote walk)
{
    profile.walk = walk;
    recording_update_rows(&profile);
    if (walks_are_wanted())
        call_symbols_fill(&profile);
    profile_write_rest(out, &profile);
}

static void write_present(Output *out, const void *data)
{
    (void)data;
    profile_write_heading(out, &recording.run);

    WalkNote walk = walks_are_wanted() ? scan_into(out, "as the file is written") : (WalkNote){0};
    Profile profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY);
    profile.use = use_recorder_profile();
    profile.next_epoch = walks_are_wanted() ? epoch_begin() : 0;
    write_rest(out, profile, walk);
    profile_destroy(&profile);
}

const HChar *profile_walks_write(const HChar *path)
{
    return file_write(path, write_present, NULL);
}

void profile_walks_forget(void)
{
    if (kept.data)
        scratch_close(kept.data);
    kept.data = NULL;
    kept.walk = (WalkNote){0};
}

static void give_up_keeping(const HChar *error)
{
    profile_walks_forget();
    kept.walk.failure = text_format("its temporary file could not be written: %s", error);
    VG_(umsg)("Error: the profile file will have no graph, because %s.\n", kept.walk.failure);
}

/* False if no graph is wanted, or none can be kept. */
static Bool start_keeping(void)
{
    if (!saved_file || !walks_are_wanted() || kept.walk.moment || kept.walk.failure)
        return False;
    profile_walks_forget();
    kept.changes = heap_ledger.changes;
    if (!(kept.data = scratch_open(saving_path(saved_file))))
        give_up_keeping("no folder would take it");
    return kept.data != NULL;
}

static void finish_keeping(WalkNote walk)
{
    const HChar *error = scratch_error(kept.data);

    kept.walk = walk;
    if (error)
        give_up_keeping(error);
}

void profile_walks_keep(const Graph *graph, WalkNote walk)
{
    if (start_keeping()) {
        walk_write_graph(scratch_output(kept.data), graph);
        finish_keeping(walk);
    }
}

void profile_walks_keep_by_scanning(const HChar *moment)
{
    if (start_keeping())
        finish_keeping(scan_into(scratch_output(kept.data), moment));
}

void profile_walks_take_last(void)
{
    if (saved_file) {
        last.profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY);
        last.profile.use = use_recorder_profile();
        last.profile.next_epoch = ~(Epoch)0; /* Nothing comes after it. */
    }
    last.has_changed_since_kept =
        !kept.walk.moment || kept.changes != heap_ledger.changes || pools_are_in_use;
}

Bool profile_walks_want_last_graph(void)
{
    return saved_file && walks_are_wanted() && last.has_changed_since_kept;
}

void profile_walks_add_last_graph(const Graph *graph)
{
    if (saved_file)
        graph_add_leak_kinds(graph, &last.profile);
}

static void write_last(Output *out, const void *data)
{
    WalkNote walk = kept.walk;

    (void)data;
    profile_write_heading(out, &recording.run);
    const HChar *error = walk.moment ? scratch_copy(kept.data, out) : NULL;
    if (error)
        walk =
            (WalkNote){.failure = text_format("its temporary file could not be read: %s", error)};
    if (!walk.failure && profile_walks_want_last_graph() && !last.profile.lost_through)
        walk.failure = "the last one was given up";
    write_rest(out, last.profile, walk);
}

void profile_walks_write_last(void)
{
    if (saved_file)
        saving_report(saved_file, file_write(saving_path(saved_file), write_last, NULL),
                      platform_log());
}
