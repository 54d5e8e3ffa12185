#include "valgrind/track/refs/debtors.h"

#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/pointees.h"
#include "record/track/refs/followed_blocks.h"
#include "record/track/refs/references.h"
#include "valgrind/track/refs/arguments.h"
#include "valgrind/track/refs/habits.h"
#include "valgrind/track/way_out.h"

typedef struct {
    HashNode node; /* Keyed by the outcome. */
    WayOut way;
    Bool is_known;
} KnownWay;

typedef struct {
    Arena *arena;
    Habits *habits;
    HashTable ways;
} Search;

/* It is traced from the function's entry, or else from the call that gave it the reference. */
static const WayOut *way_out_of(Search *search, const Outcome *outcome)
{
    KnownWay *known = HASH_NODE(KnownWay, search->ways, (Addr)outcome);
    UInt arguments = habits_arguments(search->habits, outcome);
    FramePath path = {outcome->key.exit, outcome->branches,
                      outcome->is_tail_called && !arguments ? 0 : outcome->key.function};

    if (!known->is_known && outcome->gain.return_address &&
        (!arguments || habits_surplus(search->habits, outcome) > 0))
        known->way = way_out_find(outcome->gain.return_address,
                                  locations_unpacked(outcome->gain.copies), path);
    if (!known->is_known && !known->way.place && arguments)
        known->way = way_out_find(outcome->key.function, argument_locations(arguments), path);
    known->is_known = True;
    return &known->way;
}

static const HistoryEntry *entry_at(const Array *history, SizeT number)
{
    return array_at(history, number);
}

/* Whatever its callees did is made good if a freed block had that very outcome, if it disposed of
 * what it was given, or if it was given nothing and all cancels, as in a collector. */
static Bool clears_its_callees(Habits *habits, const Outcome *outcome)
{
    return outcome->is_innocent ||
           (habits_arguments(habits, outcome) ? habits_surplus(habits, outcome) < 0
                                              : !outcome->key.changes && !outcome->key.stores);
}

/* Whether a call's caller goes on to lend the block to another, and so had not given it away. */
static Bool is_lent_later(Habits *habits, const Array *history, SizeT number)
{
    for (SizeT i = number + 1; i < array_size(history); i++) {
        const HistoryEntry *later = entry_at(history, i);

        if (later->first_inner <= number)
            break;
        if (habits_arguments(habits, later->outcome) && !later->outcome->has_released)
            return True;
    }
    return False;
}

static Grounds grounds_at(Search *search, const Array *history, SizeT number)
{
    const Outcome *outcome = entry_at(history, number)->outcome;
    Grounds grounds = habits_grounds(search->habits, outcome);

    if (grounds != GROUNDS_MAY_OWN)
        return grounds;
    return !is_lent_later(search->habits, history, number) &&
                   (habits_ever_releases(search->habits, outcome) ||
                    way_out_of(search, outcome)->releases)
               ? GROUNDS_MAY_OWN
               : GROUNDS_NONE;
}

typedef struct {
    const Outcome *outcome;
    Grounds grounds;
    SizeT first_inner;
    Bool is_contested;
} Suspect;

/* A call has the surplus of its callees too, so a suspect among those takes its place. */
static Bool is_explained_by(const Suspect *caller, Grounds grounds)
{
    if (caller->grounds == GROUNDS_REMOVAL || caller->grounds == GROUNDS_RARE_WAY)
        return grounds >= caller->grounds;
    return grounds > GROUNDS_RARE_WAY;
}

static void weigh(Suspect *best, Suspect other)
{
    if (!other.outcome)
        return;
    /* They come latest first, and it is the first mistake that upsets all that follows. */
    if (other.grounds == best->grounds)
        other.is_contested =
            best->is_contested || other.outcome->key.function != best->outcome->key.function;
    if (other.grounds >= best->grounds)
        *best = other;
}

static Suspect find_suspect(Search *search, const Followed *followed)
{
    const Array *history = followed->history;
    Suspect best = {0};
    Suspect open = {0}; /* Its callees are still to come. */

    for (SizeT number = array_size(history); number-- > 0;) {
        const HistoryEntry *entry = entry_at(history, number);

        if (clears_its_callees(search->habits, entry->outcome)) {
            number = MIN(number, entry->first_inner);
            continue;
        }
        Suspect suspect = {entry->outcome, grounds_at(search, history, number), entry->first_inner,
                           False};
        Bool is_callee = open.outcome && number >= open.first_inner;

        if (!suspect.grounds || (is_callee && !is_explained_by(&open, suspect.grounds)))
            continue;
        if (!is_callee)
            weigh(&best, open);
        open = suspect;
    }
    weigh(&best, open);
    return best;
}

/* If no word of the block has changed, its site's other blocks tell. */
static Bool has_count(const Block *block, const Followed *followed)
{
    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        const Counter *counter = counter_by_id(id);

        if ((followed->counter ? id == followed->counter && counter_is_count(counter)
                               : counter_is_proven(counter)) &&
            (counter->offset == OFFSET_DESCRIBED ||
             references_word_is(block, counter, followed->count)))
            return True;
    }
    return False;
}

static UInt line_of(Addr instruction)
{
    UInt line;

    return VG_(get_linenum)(VG_(current_DiEpoch)(), instruction, &line) ? line : 0;
}

/* As in `lend(create())`, where no way out could have released it. */
static Bool was_temporary(const Outcome *outcome)
{
    const Gain *gain = &outcome->gain;
    Addr call = arch_call_address(gain->return_address);

    return !outcome->branches && gain->return_address && gain->last_use > gain->return_address &&
           line_of(call) && line_of(call) == line_of(gain->last_use);
}

static void place_at_way_out(Search *search, const Outcome *outcome, Note *note)
{
    WayOut way = *way_out_of(search, outcome);
    Grade grade = note->evidence.grade;

    /* The history has ruled its callees out. */
    if (way.call_count)
        way = (WayOut){.place = way.calls[0], .since = way.calls[0]};
    if (was_temporary(outcome))
        way = (WayOut){.place = outcome->gain.last_use, .since = outcome->gain.last_use};
    if (way.place)
        way_out_fill_note(&way, trace_context(outcome->caller) ?: CONTEXT_CUT, note);
    note->evidence.grade = way.grade == GRADE_SURE ? grade : GRADE_LIKELY;
}

/* Its context is unknown if there is no answer. */
static Note note_on(Search *search, const Block *block, const Followed *followed)
{
    Suspect suspect = find_suspect(search, followed);
    const Outcome *outcome = suspect.outcome;
    Note note = {NOTE_NOT_RELEASED, .amount = 1, .mildest = LEAK_DEFINITE};

    if (!outcome)
        return note;
    Bool is_handed_over =
        habits_arguments(search->habits, outcome) && !habits_surplus(search->habits, outcome);
    Bool is_proven =
        suspect.grounds == GROUNDS_OUT_OF_HABIT || suspect.grounds == GROUNDS_HIGHER_COUNT;

    /* With no count, the last pointer tells the rest. And a function that always keeps a reference
     * cannot be told from a helper that takes one for its caller. */
    if (has_count(block, followed) ? habits_only_retains(search->habits, outcome)
                                   : !is_handed_over || !is_proven)
        return note;
    note.evidence.grade = is_proven && !suspect.is_contested ? GRADE_SURE : GRADE_LIKELY;
    if (suspect.grounds == GROUNDS_REMOVAL) {
        note.kind = NOTE_REMOVED_NOT_RELEASED;
        note.context = free_wrappers_skip(trace_context(outcome->removal));
        return note;
    }
    note.kind = is_handed_over ? NOTE_GIVEN_NOT_RELEASED : NOTE_NOT_RELEASED;
    note.mildest = suspect.grounds == GROUNDS_HIGHER_COUNT ? LEAK_INDIRECT : LEAK_DEFINITE;
    place_at_way_out(search, outcome, &note);
    return note;
}

/* The graph keeps its notes in the order of their blocks. */
static void merge_notes(Graph *graph, const Array *notes)
{
    Table merged = {.arena = graph->notes.arena};
    SizeT next = 0;

    for (UInt i = 0; i <= graph->notes.count; i++) {
        const BlockNote *old = i < graph->notes.count ? TABLE_AT(BlockNote, graph->notes, i) : NULL;

        while (next < array_size(notes) &&
               (!old || ARRAY_AT(BlockNote, notes, next)->block < old->block))
            TABLE_ADD(BlockNote, merged, *ARRAY_AT(BlockNote, notes, next++));
        if (old)
            TABLE_ADD(BlockNote, merged, *old);
    }
    table_destroy(&graph->notes);
    graph->notes = merged;
}

void debtors_explain(Graph *graph)
{
    Search search = {graph->arena, .ways.arena = graph->arena};
    Array *notes = NEW_ARRAY_IN(graph->arena, BlockNote);

    for (NodeId node = 0; node < graph->block_count; node++) {
        Block block;

        if (graph->kind[node] == LEAK_REACHABLE || graph->kind[node] == LEAK_POSSIBLE ||
            !pointee_of(graph->blocks[node].start, &block))
            continue;
        const Followed *followed = followed_block(&block);
        if (!followed || followed->count <= 0)
            continue;
        search.habits = search.habits ?: habits_survey(graph->arena);
        Note note = note_on(&search, &block, followed);
        if (note.context)
            array_add(notes, &(BlockNote){node, note});
    }
    if (array_size(notes))
        merge_notes(graph, notes);
}
