#include "record/run/holder_walks.h"

#include "core/options/options.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/profile_walks.h"
#include "record/run/state.h"
#include "record/run/walk.h"

bool holder_walks_are_wanted(void)
{
    return walks_are_wanted() && (options.profile_file || !options.is_quiet);
}

/* These three are in microseconds. */

static ULong cost_of_judging(void)
{
    return heap_ledger.sites.records.count;
}

static ULong cost_of_walking(void)
{
    enum { FOR_ROOTS = 2000, BLOCKS_IN_EACH = 4, BYTES_IN_EACH = 2000 };
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    ULong blocks = usage_total(live).blocks;

    array_delete(live);
    return FOR_ROOTS + blocks / BLOCKS_IN_EACH + heap_ledger.live.heap / BYTES_IN_EACH;
}

static ULong time_to_spare(void)
{
    enum { ANYWAY = 15000, PART_OF_RUN = 50 };

    return ANYWAY + recording.clock.milliseconds * 1000 / PART_OF_RUN;
}

static Array *present_piles(void)
{
    Profile profile = recording_shown_profile(PART_GROWTH);
    Array *findings = finding_rules_foresee(&profile);

    profile_destroy(&profile);
    return findings;
}

static void take_notes(const Graph *graph, Array *findings, bool with_clues)
{
    findings_add_holders(findings, graph);
    recording.holder_notes = recording.holder_notes ?: NEW_ARRAY(HolderNote);
    findings_note_holders(findings, recording.holder_notes, with_clues);
}

static void note_on_the_way(const Graph *graph, void *findings)
{
    take_notes(graph, findings, false);
}

static void note_at_the_end(const Graph *graph, void *findings)
{
    take_notes(graph, findings, true);
    profile_walks_keep_unasked(graph, "as the program ends");
}

void holder_walks_note_doubling(void)
{
    ULong *spent = &run_state.summary.holder_walks_cost;
    ULong cost = cost_of_walking();

    if (*spent + cost_of_judging() + cost > time_to_spare())
        return;
    Array *findings = present_piles();

    *spent += cost_of_judging();
    findings_recall_holders(findings, recording.holder_notes);
    if (findings_first_without_holders(findings)) {
        *spent += cost;
        walk_heap(NULL, walk_options(), note_on_the_way, findings);
    }
    findings_delete(findings);
}

void holder_walks_note_teardown(bool is_bounded)
{
    if (!holder_walks_are_wanted() || (is_bounded && cost_of_walking() > time_to_spare()))
        return;
    Array *findings = present_piles();

    if (array_size(findings))
        walk_heap(walk_log(), walk_options(), note_at_the_end, findings);
    findings_delete(findings);
}

void holder_walks_use(const Graph *graph)
{
    Array *findings = present_piles();

    take_notes(graph, findings, false);
    findings_delete(findings);
}
