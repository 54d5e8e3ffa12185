#include "valgrind/walks/closing_summary.h"

#include "core/graph/sums.h"
#include "core/verdict/summary.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/stacks/context_tree.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/options/options.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/walks/idle_walks.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/walks/walk.h"

static Profile last_profile; /* Zeroed unless the summary is still to come. */
static Verdict before_teardown;

static Bool walk_is_cheap(void)
{
    enum { BLOCKS_A_MS = 4000, BYTES_A_MS = 2 << 20, FREE_MS = 10 };
    ULong blocks = 0;

    for (UInt id = 0; id < thread_records.count; id++)
        blocks += thread_by_id(id)->blocks;
    return blocks / BLOCKS_A_MS + heap_ledger.live.heap / BYTES_A_MS <=
           FREE_MS + recording.clock.milliseconds / 50;
}

static void keep_holders(const Graph *graph, void *profile)
{
    Verdict earlier = before_teardown;

    before_teardown = verdict_find_with(profile, graph, (VerdictAids){.earlier = &earlier});
    verdict_destroy(&earlier);
}

void closing_look_before_teardown(bool is_bounded)
{
    if (VG_(clo_verbosity) == 0 || options.leak_check == LEAK_CHECK_NO ||
        (is_bounded && !walk_is_cheap()))
        return;
    Profile profile = recording_profile(PART_SUMMARY);
    Verdict verdict = verdict_find(&profile, NULL);

    if (verdict_wants_graph(&verdict))
        walk_heap(walk_log(), walk_options(), keep_holders, &profile);
    verdict_destroy(&verdict);
    profile_destroy(&profile);
}

void closing_take_profile(void)
{
    if (VG_(clo_verbosity) > 0)
        last_profile = recording_profile(PART_SUMMARY);
}

static bool is_suppressed(ContextId lost)
{
    LossRecord record = {.kind = LEAK_DEFINITE, .context = lost};

    return loss_book.report(&(LossReport){.record = &record}, false, false);
}

Verdict live_verdict(Profile *profile, const Graph *graph)
{
    if (graph)
        graph_add_leak_kinds(graph, profile);
    if (use_is_recorded)
        profile->use = use_recorder_profile();
    return verdict_find_with(profile, graph, (VerdictAids){&before_teardown, is_suppressed});
}

void closing_print(const Graph *graph)
{
    const HChar *cure = capture_options.mode != CAPTURE_SHADOW
                            ? "Use --capture=shadow for whole ones."
                        : contexts_overflowed() ? "Raise --max-contexts."
                                                : NULL;

    if (!last_profile.measures[MEASURE_LIVE])
        return;
    Verdict verdict = live_verdict(&last_profile, graph);
    summary_print(platform_log(), &last_profile, &verdict, cure);
    idle_walks_print(platform_log());
    verdict_destroy(&verdict);
    profile_destroy(&last_profile);
}
