#include "record/run/holder_walks.h"

#include "core/blame/thresholds.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/profile_walks.h"
#include "record/run/side_notes.h"
#include "record/run/state.h"
#include "record/run/walk.h"

/* A stack that has filled a cache and then grows on may have a second holder. */
enum { SEEN_AS_PILE = 1, SEEN_BESIDE_CACHE = 2 };

/* A walk's cost is counted in blocks, each of which takes it about a microsecond. So does a
 * kilobyte. Valgrind takes some microseconds for each unit of work, and a third of a second to
 * start. */
enum { COST_OF_ROOTS = 2000, COST_BESIDE_VALGRIND = 12000, PART_OF_WORK = 64 };
enum { COST_THAT_A_SERVICE_BEARS = 50000 };

bool holder_walks_are_wanted(void)
{
    return options_want_walks() &&
           ((options.profile_file && !options.reads_lines_only_for_leaks) || !options.is_quiet);
}

static ULong cost_of_walk(void)
{
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    Share all = usage_total(live);

    array_delete(live);
    return COST_OF_ROOTS + all.blocks + all.bytes / KB;
}

static bool walk_is_cheap(ULong spent)
{
    return spent + cost_of_walk() <=
           (recording.run.is_native ? 0 : COST_BESIDE_VALGRIND) + recording_work() / PART_OF_WORK;
}

bool holder_walks_may_hold_up(Look look)
{
    if (!recording_is_of_service() && !recording.run.is_attached)
        return true;
    return look == LOOK_AT_FALL && cost_of_walk() <= COST_THAT_A_SERVICE_BEARS;
}

/* Those that are findings now come first, and then those that may yet be. */
static Array *present_piles(void)
{
    Profile profile = recording_shown_profile(PART_GROWTH);
    Array *findings = finding_rules_foresee(&profile);

    profile_destroy(&profile);
    return findings;
}

static uint8_t *sightings_of(ContextId context)
{
    return TABLE_REACH(uint8_t, run_state.holders.sightings, context);
}

static unsigned sighting_of(const Finding *pile)
{
    return pile->added_blocks ? SEEN_BESIDE_CACHE : SEEN_AS_PILE;
}

static bool was_seen(const Finding *pile)
{
    Long least = finding_least_main_stack(pile);

    for (size_t i = 0; i < array_size(pile->stacks); i++) {
        const Share *share = ARRAY_AT(Share, pile->stacks, i);

        if (share->bytes >= least && (*sightings_of(share->context) & sighting_of(pile)))
            return true;
    }
    return false;
}

/* Among those that a verdict would show. One that is not steady must have so many bytes. */
static bool has_unseen(const Array *piles, Long least_unsteady)
{
    for (size_t i = 0; i < MIN(array_size(piles), MOST_OF_A_KIND); i++) {
        const Finding *pile = ARRAY_AT(Finding, piles, i);

        if (!was_seen(pile) && (pile->is_steady || pile->amount.bytes >= least_unsteady))
            return true;
    }
    return false;
}

static void add_gainers(Array *piles)
{
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    History history = recording_history(RESOURCE_HEAP);

    finding_rules_add_gainers(piles, live, &history);
    array_delete(live);
}

static void mark_as_seen(const Array *piles)
{
    recording.holder_notes = recording.holder_notes ?: NEW_ARRAY(HolderNote);
    for (size_t i = 0; i < array_size(piles); i++) {
        const Finding *pile = ARRAY_AT(Finding, piles, i);

        *sightings_of(pile->amount.context) |= sighting_of(pile);
    }
}

static void take_notes(const Graph *graph, Array *piles, bool with_clues)
{
    add_gainers(piles);
    findings_add_holders(piles, graph, NEARLY);
    mark_as_seen(piles);
    side_notes_collect();
    findings_note_holders(piles, recording.holder_notes, with_clues);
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

static bool can_walk(void)
{
    return holder_walks_are_wanted() && !run_state.walk.why_impossible &&
           (!run_state.ending.has_begun || run_state.holders.watches_exit_handlers);
}

static bool walk(Array *piles, bool is_at_the_end)
{
    ScanOptions scan = walk_options();

    scan.needs_no_kinds = true;
    scan.needs_no_notes = !is_at_the_end;
    if (is_at_the_end ? walk_heap(walk_log(), scan, note_at_the_end, piles)
                      : walk_heap(NULL, scan, note_on_the_way, piles))
        run_state.holders.has_failed = true;
    return !run_state.holders.has_failed;
}

static bool walk_on_the_way(Array *piles)
{
    return walk(piles, false);
}

static void start_walk_on_the_way(Array *piles)
{
    run_state.holders.spent += cost_of_walk();
    if (!side_notes_start(walk_on_the_way, piles)) {
        walk_on_the_way(piles);
        return;
    }
    add_gainers(piles);
    mark_as_seen(piles);
}

/* The tool hears of Python's shutdown, and need not guess at it. */
static bool may_be_tearing_down(void)
{
    return run_state.holders.has_fallen &&
           !(run_state.recorder->process->has_python && pools_are_in_use);
}

/* The rules cost about a microsecond for each stack. */
static bool rules_are_cheap(void)
{
    enum { FEW_STACKS = 1000, WORK_A_STACK = 32 };
    ULong stacks = heap_ledger.sites.records.count;

    return stacks <= FEW_STACKS ||
           recording_work() - run_state.holders.judged_at >= stacks * WORK_A_STACK;
}

static bool can_afford_walk(void)
{
    return run_state.holders.spent + cost_of_walk() <= recording_work();
}

/* A script's piles often hang on a function's variable or on an event loop. Those are gone by its
 * end, and by the time that the heap is seen to fall, so it is walked as it grows. */
static bool script_can_afford_walk(void)
{
    return run_state.recorder->process->has_python && can_afford_walk();
}

static bool is_worth_judging(void)
{
    ULong size = heap_ledger.live.heap;
    bool has_doubled = recording_work() >= 2 * run_state.holders.judged_at;

    if (!may_be_tearing_down() && !recording_is_of_service())
        return (has_doubled && walk_is_cheap(run_state.holders.spent)) ||
               ((has_doubled || size / 2 >= run_state.holders.judged_size) &&
                script_can_afford_walk());
    return has_doubled || size - size / NEARLY >= run_state.holders.judged_size ||
           rules_are_cheap() || (may_be_tearing_down() && run_state.holders.has_put_off_walk);
}

/* A pile that is not steady may be passing data, of which a job has many. */
static Long least_unsteady_pile(void)
{
    if (recording_is_of_service())
        return may_be_tearing_down() ? 0 : INT64_MAX;
    return can_afford_walk() ? 0 : (Long)heap_ledger.live.heap / NEARLY;
}

/* Nobody has asked for it, so it must not be what takes a container over its limit. A graph is
 * seldom larger than its heap. */
static bool has_room_for_walk(void)
{
    enum { TIMES_THE_HEAP = 2 };
    ULong (*free_bytes)(void) = run_state.recorder->free_bytes;

    return !free_bytes || free_bytes() / TIMES_THE_HEAP >= totals_sum(heap_ledger.live);
}

void holder_walks_look(Look look)
{
    run_state.holders.has_fallen = look == LOOK_AT_FALL;
    if (!can_walk() || run_state.holders.has_failed || !is_worth_judging())
        return;
    Array *piles = present_piles();

    run_state.holders.judged_at = recording_work();
    run_state.holders.judged_size = heap_ledger.live.heap;
    if (has_unseen(piles, least_unsteady_pile()) && has_room_for_walk())
        start_walk_on_the_way(piles);
    run_state.holders.has_put_off_walk = look != LOOK_AT_FALL && has_unseen(piles, 0);
    findings_delete(piles);
}

ULong holder_walks_take_turn(void)
{
    LookSchedule *schedule = &run_state.holders.schedule;

    if (!holder_walks_are_wanted())
        return ~0ULL;
    if (!schedule->next_size)
        *schedule = look_schedule_start(0, 0);

    Look look =
        look_schedule_turn(schedule, heap_ledger.live.heap, recording_work(),
                           recording.run.is_attached || recording.waits.count >= MANY_ITEMS);

    heap_state.fall_bytes = schedule->fall_size;
    recording.alarm_work = schedule->next_work;
    if (look)
        holder_walks_look(look);
    return schedule->next_size;
}

void holder_walks_note_teardown(bool frees_all)
{
    if (!can_walk())
        return;
    Array *piles = present_piles();

    if (has_unseen(piles, 0) ||
        (array_size(piles) && (frees_all || options.tracked || walk_is_cheap(0))))
        walk(piles, true);
    findings_delete(piles);
}

void holder_walks_use(const Graph *graph)
{
    Array *piles = present_piles();

    take_notes(graph, piles, false);
    findings_delete(piles);
}
