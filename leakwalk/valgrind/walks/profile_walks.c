#include "valgrind/walks/profile_walks.h"

#include "core/answers/why.h"
#include "core/formats/profile_writer.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "valgrind/options/options.h"
#include "valgrind/saving/file.h"
#include "valgrind/saving/saving.h"
#include "valgrind/walks/walk.h"

/* Chains, and the memory that they are in. */
typedef struct {
    Holdings holdings;
    Arena arena;
} KeptChains;

static const SavedFile *saved_file;
static KeptChains kept;
static Profile last;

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

static void find_chains(KeptChains *chains, const Graph *graph, const HChar *moment)
{
    enum { LEAST_LINES = 20 };
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);

    chains->holdings.chains = NULL;
    arena_clear(&chains->arena);
    chains->holdings = (Holdings){
        moment, heap_ledger.live.heap,
        why_find_chains(graph, live, MAX(options.why_sites, LEAST_LINES), &chains->arena)};
    array_delete(live);
}

void profile_walks_keep(const Graph *graph, const HChar *moment)
{
    if (saved_file)
        find_chains(&kept, graph, moment);
}

static void keep_at_end(const Graph *graph, void *data)
{
    (void)data;
    profile_walks_keep(graph, "as the program ends");
}

void profile_walks_at_end(void)
{
    if (!kept.holdings.chains && profile_walks_want_last_graph())
        walk_heap(NULL, walk_options(), keep_at_end, NULL);
}

static void write_profile(Output *out, const void *profile)
{
    profile_write(out, profile);
}

/* Destroys the profile. */
static const HChar *write_with_chains(const HChar *path, Profile *profile, const KeptChains *chains)
{
    profile->holdings = chains->holdings;
    recording_update_rows(profile);
    const HChar *error = file_write(path, write_profile, profile);
    profile_destroy(profile);
    return error;
}

typedef struct {
    Profile profile;
    KeptChains chains;
} Present;

static void walk_for_present(const Graph *graph, void *data)
{
    Present *present = data;

    graph_usage_by_kind(graph, &present->profile.measures[MEASURE_FIRST_KIND]);
    find_chains(&present->chains, graph, "as the file is written");
}

const HChar *profile_walks_write(const HChar *path)
{
    Present present = {.profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS)};

    if (walks_are_wanted())
        walk_heap(NULL, walk_options(), walk_for_present, &present);
    const HChar *error = write_with_chains(path, &present.profile, &present.chains);
    arena_clear(&present.chains.arena);
    return error;
}

void profile_walks_take_last(void)
{
    if (saved_file)
        last = recording_profile(PART_MEASURES | PART_SNAPSHOTS);
}

Bool profile_walks_want_last_graph(void)
{
    return saved_file && walks_are_wanted();
}

void profile_walks_add_last_graph(const Graph *graph)
{
    if (saved_file)
        graph_usage_by_kind(graph, &last.measures[MEASURE_FIRST_KIND]);
}

void profile_walks_write_last(void)
{
    if (saved_file)
        saving_report(saved_file, write_with_chains(saving_path(saved_file), &last, &kept),
                      platform_log());
}
