#include "valgrind/track/refs/debtors.h"

#include "record/track/hash_keys.h"
#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/pointees.h"
#include "record/track/refs/references.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/losses.h"
#include "valgrind/track/refs/earlier_events.h"
#include "valgrind/track/refs/last_calls.h"
#include "valgrind/track/refs/takers.h"
#include "valgrind/track/release_names.h"
#include "valgrind/track/scope.h"

/* What a search doubts, when one that has trusted it has found nothing. */
enum { DOUBTS_INNOCENCE = 1, DOUBTS_STORES = 2 };

/* Whatever its callees did is made good if a freed block had that very outcome, if it disposed of
 * what it was given, or if it was given nothing and has no surplus. A collector's pointers hold no
 * references, and can hide one. */
static Bool clears_its_callees(Habits *habits, const Outcome *outcome, UInt doubts)
{
    if (outcome->is_innocent && !(doubts & DOUBTS_INNOCENCE))
        return True;
    if (habits_arguments(habits, outcome))
        return habits_surplus(habits, outcome) < 0;
    return habits_surplus(habits, outcome) <= 0 &&
           (outcome->key.changes <= 0 || !(doubts & DOUBTS_STORES));
}

/* Whether a call's caller goes on to lend the block to another, and so had not given it away. */
static Bool is_lent_later(Habits *habits, const Followed *followed, SizeT number)
{
    for (SizeT i = number + 1; i < array_size(followed->history); i++) {
        const HistoryEntry *later = followed_entry(followed, i);

        if (later->outcome->key.field)
            continue;
        if (later->began < followed_entry(followed, number)->ended)
            break;
        if (habits_arguments(habits, later->outcome) && !later->outcome->has_released)
            return True;
    }
    return False;
}

static Grounds grounds_at(Readings *search, const Followed *followed, SizeT number)
{
    const Outcome *outcome = followed_entry(followed, number)->outcome;
    Grounds grounds = habits_grounds(search->habits, outcome);

    /* It cannot be told from a helper that takes a reference for its caller. */
    if (habits_only_retains(search->habits, outcome))
        return GROUNDS_NONE;
    if (grounds < GROUNDS_TAKER && takers_include(search, followed, number))
        return GROUNDS_TAKER;
    if (grounds != GROUNDS_MAY_OWN)
        return grounds;
    return !is_lent_later(search->habits, followed, number) &&
                   (habits_ever_releases(search->habits, outcome) ||
                    readings_way_out(search, outcome)->releases)
               ? GROUNDS_MAY_OWN
               : GROUNDS_NONE;
}

typedef struct {
    const Outcome *outcome;
    Grounds grounds;
    const HistoryEntry *entry;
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

/* A callee explains it, or it has only what callees gained, and never had the pointer. */
static Bool is_passed_over(const Suspect *suspect, const HashTable *explained)
{
    const Outcome *outcome = suspect->outcome;

    return !outcome ||
           (suspect->grounds < GROUNDS_OUT_OF_HABIT &&
            hash_find(explained, outcome->key.function)) ||
           hash_find(explained, (Addr)outcome) ||
           (!outcome->key.arguments && outcome->gain.return_address && !outcome->gain.copies &&
            !outcome->key.stores);
}

/* A history drops calls that are repeated. So `explained` gathers the outcomes that a callee has
 * taken the place of, and their functions, and a second search passes over them. */
static Suspect find_suspect(Readings *search, const Followed *followed, HashTable *explained,
                            UInt doubts)
{
    Suspect best = {0};
    Suspect open = {0}; /* Its callees are still to come. */
    /* The start of a call that ended with no surplus. What its callees removed, it had stored. */
    UInt balanced_from = ~0U;

    for (SizeT number = array_size(followed->history); number-- > 0;) {
        const HistoryEntry *entry = followed_entry(followed, number);

        if (entry->outcome->key.field)
            continue;
        if (clears_its_callees(search->habits, entry->outcome, doubts)) {
            number = followed_first_inner(followed, number);
            continue;
        }
        Suspect suspect = {entry->outcome, grounds_at(search, followed, number), entry, False};
        Bool is_callee = open.outcome && entry->ended > open.entry->began;

        if (suspect.grounds == GROUNDS_REMOVAL && entry->ended > balanced_from)
            continue;
        if (suspect.grounds < GROUNDS_OUT_OF_HABIT && entry->outcome->key.stores >= 0 &&
            habits_surplus(search->habits, entry->outcome) <= 0)
            balanced_from = MIN(balanced_from, entry->began);
        if (!suspect.grounds || (is_callee && !is_explained_by(&open, suspect.grounds)))
            continue;
        if (is_callee) {
            hash_number(explained, (Addr)open.outcome, NULL);
            if (open.outcome->key.function != entry->outcome->key.function)
                hash_number(explained, open.outcome->key.function, NULL);
        } else if (!is_passed_over(&open, explained)) {
            weigh(&best, open);
        }
        open = suspect;
    }
    if (!is_passed_over(&open, explained))
        weigh(&best, open);
    return best;
}

/* A long call, such as an interpreter's, can end alike whatever its callees did. */
static Suspect best_suspect(Readings *search, const Followed *followed)
{
    HashTable explained = {0};

    find_suspect(search, followed, &explained, 0);
    Suspect suspect = find_suspect(search, followed, &explained, 0);

    if (!suspect.outcome)
        suspect = find_suspect(search, followed, &explained, DOUBTS_STORES);
    if (suspect.grounds <= GROUNDS_REMOVAL) {
        Suspect hidden = find_suspect(search, followed, &explained, DOUBTS_INNOCENCE);

        hidden.is_contested = True;
        suspect = hidden.grounds > GROUNDS_REMOVAL ? hidden : suspect;
    }
    hash_destroy(&explained);
    return suspect;
}

/* As in `lend(create())`, where no way out could have released it. */
static Bool was_temporary(const Outcome *outcome)
{
    const Gain *gain = &outcome->gain;
    Addr call = arch_call_address(gain->return_address);

    return !outcome->branches && gain->return_address && gain->last_use > gain->return_address &&
           scope_own_line(call) && scope_own_line(call) == scope_own_line(gain->last_use);
}

static void place_at_way_out(Readings *search, const Outcome *outcome, Note *note)
{
    WayOut way = *readings_way_out(search, outcome);
    Grade grade = note->evidence.grade;

    if (was_temporary(outcome) && habits_surplus(search->habits, outcome) > 0)
        way = (WayOut){.place = outcome->gain.last_use, .since = outcome->gain.last_use};
    if (way.place)
        way_out_fill_note(&way, trace_context(outcome->caller) ?: CONTEXT_CUT, note);
    note->evidence.grade = way.grade == GRADE_SURE ? grade : GRADE_LIKELY;
}

typedef struct {
    HashNode node; /* Keyed by the outcome. */
    Note note;
} Removal;

/* More is known of it if the block has kept its event. */
static void place_at_removal(Readings *search, const Outcome *outcome, const Block *block,
                             Note *note)
{
    Removal *known = HASH_NODE(Removal, search->removals, (Addr)outcome);
    FullEvent event = earlier_events_find(followed_block(block), block, outcome->removal);

    if (!known->note.context && event.event)
        known->note = loss_explained(&event);
    note->kind =
        known->note.kind == NOTE_FIELD_LEFT ? NOTE_FIELD_NOT_RELEASED : NOTE_REMOVED_NOT_RELEASED;
    if (known->note.context && known->note.evidence.grade) {
        note->context = known->note.context;
        note->passed = known->note.passed;
        note->evidence = known->note.evidence;
        note->evidence.grade = GRADE_LIKELY;
    } else if (outcome->gain.copies && readings_way_out(search, outcome)->grade) {
        /* It took the pointer out to hand it on, and the callee took a reference of its own. */
        note->kind = NOTE_NOT_RELEASED;
        place_at_way_out(search, outcome, note);
    } else {
        note->context = free_wrappers_skip(trace_context(outcome->removal));
        note->passed = context_is_root(note->context)
                           ? 0
                           : scope_frames_of_headers(context_call(note->context));
    }
}

/* A function that only ever stores its argument tells by its result when it has not. The caller
 * then still owns the block. */
static Bool has_refused(Readings *search, const Outcome *outcome)
{
    return context_is_root(readings_way_out(search, outcome)->releases) &&
           !habits_ever_releases(search->habits, outcome) &&
           liveness_examines_result(outcome->key.return_address);
}

/* A word proves to be a count as blocks of its site die, and these may all have leaked. */
static Bool has_count(const Followed *followed, const Block *block)
{
    if (followed_has_count(followed, block))
        return True;
    for (SizeT i = 0; followed->counter && i < array_size(followed->history); i++) {
        const Outcome *outcome = followed_entry(followed, i)->outcome;

        if (!outcome->key.field && outcome->key.changes < 0 &&
            release_name_of(outcome->key.function) >= NAMED_TO_FREE_SOME)
            return references_word_is(block, counter_by_id(followed->counter), followed->count);
    }
    return False;
}

/* A callee has overwritten the local that it was lent, and the caller could do nothing. One that
 * has released a reference first has done its part. */
static Bool was_overwritten_by_callee(Habits *habits, const Followed *followed, const Block *block,
                                      Grounds grounds)
{
    FullEvent event = held_event_so_far(block);
    const HistoryEntry *last = last_calls_latest(habits, followed);

    return followed->count == 1 && event_kind(event.event) == NOTE_OVERWRITTEN &&
           event.detail.word.offset == WORD_OF_LOCAL &&
           (grounds == GROUNDS_SURPLUS ||
            (grounds == GROUNDS_OUT_OF_HABIT && !(last && last->outcome->key.changes < 0)));
}

/* Its context is unknown if there is no answer. */
static Note note_on(Readings *search, const Block *block, const Followed *followed)
{
    Suspect suspect = best_suspect(search, followed);
    const Outcome *outcome = suspect.outcome;
    Bool is_counted = has_count(followed, block);
    Note note = {NOTE_NOT_RELEASED, .amount = 1, .mildest = LEAK_DEFINITE};

    if (suspect.grounds < GROUNDS_OUT_OF_HABIT && is_counted) {
        Note debt = last_calls_debt(search, followed);

        debt.amount = note.amount;
        debt.mildest = note.mildest;
        /* A local may only have had a stale copy in it. */
        if (debt.context && (suspect.grounds != GROUNDS_REMOVAL ||
                             debt.kind != NOTE_FIELD_NOT_RELEASED || debt.evidence.holder))
            return debt;
    }
    if (!outcome)
        return note;
    Bool is_handed_over =
        habits_arguments(search->habits, outcome) && !habits_surplus(search->habits, outcome);
    Bool is_proven =
        suspect.grounds == GROUNDS_OUT_OF_HABIT || suspect.grounds == GROUNDS_HIGHER_COUNT;

    /* With no count, the last pointer tells the rest. */
    if (!is_counted && suspect.grounds != GROUNDS_TAKER &&
        (!is_handed_over || !is_proven || has_refused(search, outcome) ||
         !last_calls_include(search->habits, followed, suspect.entry)))
        return note;
    note.evidence.grade = is_proven && !suspect.is_contested ? GRADE_SURE : GRADE_LIKELY;
    if (!is_handed_over &&
        was_overwritten_by_callee(search->habits, followed, block, suspect.grounds))
        return (Note){0};
    if (suspect.grounds == GROUNDS_REMOVAL) {
        place_at_removal(search, outcome, block, &note);
        return note;
    }
    note.kind = is_handed_over ? NOTE_GIVEN_NOT_RELEASED : NOTE_NOT_RELEASED;
    note.mildest = suspect.grounds == GROUNDS_HIGHER_COUNT ? LEAK_INDIRECT : LEAK_DEFINITE;
    place_at_way_out(search, outcome, &note);
    return note;
}

static int by_block(const void *first, const void *second)
{
    return THREE_WAY(((const BlockNote *)first)->block, ((const BlockNote *)second)->block);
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

/* The answer for the blocks of one site whose counts have changed alike. */
typedef struct {
    DoubleKey key;
    Note note;
} Debt;

static Debt *debt_of_like(HashTable *debts, const Block *block)
{
    return DOUBLE_KEY_NODE(Debt, *debts, references_log(block), block->owner.site);
}

static Bool find_lost(const Graph *graph, NodeId node, Block *block)
{
    return graph->kind[node] != LEAK_REACHABLE && graph->kind[node] != LEAK_POSSIBLE &&
           pointee_of(graph->blocks[node].start, block);
}

/* A block that was not followed gets the answer of one that was. */
void debtors_explain(Graph *graph)
{
    Readings search = readings_start(graph->arena);
    HashTable debts = {.arena = graph->arena};
    Array *notes = NEW_ARRAY_IN(graph->arena, BlockNote);
    Block block;

    for (NodeId node = 0; node < graph->block_count; node++) {
        const Followed *followed = find_lost(graph, node, &block) ? followed_block(&block) : NULL;

        if (!followed || followed->count <= 0)
            continue;
        search.habits = search.habits ?: habits_survey(graph->arena);
        if (graph->kind[node] == LEAK_DEFINITE)
            takers_survey(&search, followed, has_count(followed, &block));
    }
    for (NodeId node = 0; node < graph->block_count; node++) {
        const Followed *followed = find_lost(graph, node, &block) ? followed_block(&block) : NULL;

        if (!followed || followed->count <= 0)
            continue;
        Note note = note_on(&search, &block, followed);

        debt_of_like(&debts, &block)->note = note;
        if (note.context)
            array_add(notes, &(BlockNote){node, note});
    }
    for (NodeId node = 0; array_size(notes) && node < graph->block_count; node++) {
        if (find_lost(graph, node, &block) && !followed_block(&block) &&
            debt_of_like(&debts, &block)->note.context)
            array_add(notes, &(BlockNote){node, debt_of_like(&debts, &block)->note});
    }
    array_sort(notes, by_block);
    if (array_size(notes))
        merge_notes(graph, notes);
}
