#include "record/run/holder_walks.h"

#include "core/blame/thresholds.h"
#include "core/options/options.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/profile_walks.h"
#include "record/run/state.h"
#include "record/run/walk.h"

/* A stack that has filled a cache and then grows on may have a second holder. */
enum { SEEN_AS_PILE = 1, SEEN_BESIDE_CACHE = 2 };

typedef struct {
    Long bytes;        /* When the rules were last applied. */
    uint8_t sightings; /* By walks, as the largest stack of a pile. */
    bool is_in_pile;   /* Of one that a walk has seen. */
} StackState;

bool holder_walks_are_wanted(void)
{
    return walks_are_wanted() &&
           ((options.profile_file && !options.reads_lines_only_for_leaks) || !options.is_quiet);
}

ULong holder_walks_next_size(void)
{
    return holder_walks_are_wanted() ? MAX(run_state.holders.next_size, FIRST_LOOK_BYTES) : ~0ULL;
}

bool holder_walks_take_turn(void)
{
    ULong size = heap_ledger.live.heap;
    ULong work = recording_work();

    if (!holder_walks_are_wanted()) {
        recording.alarm_work = ~0ULL;
        return false;
    }
    if (size < holder_walks_next_size() && work < recording.alarm_work)
        return false;
    run_state.holders.next_size = size + MAX(size / NEARLY, FIRST_LOOK_BYTES);
    recording.alarm_work = work + MAX(work / 4, FIRST_LOOK_WORK);
    return true;
}

static Array *present_piles(void)
{
    Profile profile = recording_shown_profile(PART_GROWTH);
    Array *findings = finding_rules_foresee(&profile);

    profile_destroy(&profile);
    return findings;
}

static StackState *state_of_stack(ContextId context)
{
    return TABLE_REACH(StackState, run_state.holders.stacks, context);
}

/* This needs no names, and costs far less than the rules do. */
static bool is_worth_judging(void)
{
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    Long gain = 0;

    for (size_t i = 0; i < array_size(live); i++) {
        const Share *share = ARRAY_AT(Share, live, i);
        const StackState *stack = state_of_stack(share->context);

        gain += stack->is_in_pile ? 0 : MAX(share->bytes - stack->bytes, 0);
    }
    bool is_worth = gain >= FIRST_LOOK_BYTES || recording_work() >= 2 * run_state.holders.judged_at;

    for (size_t i = 0; is_worth && i < array_size(live); i++)
        state_of_stack(ARRAY_AT(Share, live, i)->context)->bytes = ARRAY_AT(Share, live, i)->bytes;
    if (is_worth)
        run_state.holders.judged_at = recording_work();
    array_delete(live);
    return is_worth;
}

static unsigned sighting_of(const Finding *pile)
{
    return pile->added_blocks ? SEEN_BESIDE_CACHE : SEEN_AS_PILE;
}

static bool was_seen(const Finding *pile)
{
    for (size_t i = 0; i < array_size(pile->stacks); i++) {
        if (state_of_stack(ARRAY_AT(Share, pile->stacks, i)->context)->sightings &
            sighting_of(pile))
            return true;
    }
    return false;
}

/* Among those that a verdict would show. */
static bool has_unseen(const Array *piles)
{
    for (size_t i = 0; i < MIN(array_size(piles), MOST_OF_A_KIND); i++) {
        if (!was_seen(ARRAY_AT(Finding, piles, i)))
            return true;
    }
    return false;
}

static void take_notes(const Graph *graph, Array *piles, bool with_clues)
{
    findings_add_holders(piles, graph);
    recording.holder_notes = recording.holder_notes ?: NEW_ARRAY(HolderNote);
    findings_note_holders(piles, recording.holder_notes, with_clues);
    for (size_t i = 0; i < array_size(piles); i++) {
        const Finding *pile = ARRAY_AT(Finding, piles, i);

        state_of_stack(pile->amount.context)->sightings |= sighting_of(pile);
        for (size_t at = 0; at < array_size(pile->stacks); at++)
            state_of_stack(ARRAY_AT(Share, pile->stacks, at)->context)->is_in_pile = true;
    }
}

static void note_on_the_way(const Graph *graph, void *piles)
{
    take_notes(graph, piles, false);
}

static void note_at_the_end(const Graph *graph, void *piles)
{
    take_notes(graph, piles, true);
    profile_walks_keep_unasked(graph, "as the program ends");
}

static void walk_for_piles(WalkWork take, bool walks_for_any)
{
    if (!holder_walks_are_wanted() || run_state.ending.has_begun || run_state.walk.why_impossible)
        return;
    Array *piles = present_piles();
    ScanOptions scan = walk_options();

    scan.needs_no_kinds = true;
    if (has_unseen(piles) || (walks_for_any && array_size(piles)))
        walk_heap(take == note_at_the_end ? walk_log() : NULL, scan, take, piles);
    findings_delete(piles);
}

void holder_walks_look(void)
{
    if (is_worth_judging())
        walk_for_piles(note_on_the_way, false);
}

/* Beside the work so far. A block costs a walk about as much as a kilobyte does. */
static bool walk_is_cheap(void)
{
    enum { ANYWAY = 20000, PART_OF_WORK = 16 };
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    Share all = usage_total(live);

    array_delete(live);
    return (ULong)(all.blocks + all.bytes / KB) <= ANYWAY + recording_work() / PART_OF_WORK;
}

void holder_walks_note_teardown(bool frees_all)
{
    if (holder_walks_are_wanted())
        walk_for_piles(note_at_the_end, frees_all || options.tracked || walk_is_cheap());
}

void holder_walks_use(const Graph *graph)
{
    Array *piles = present_piles();

    take_notes(graph, piles, false);
    findings_delete(piles);
}
