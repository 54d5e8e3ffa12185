#include "valgrind/track/refs/last_calls.h"

#include "core/blame/ranking.h"
#include "core/graph/last_losses.h"
#include "record/heap/heap.h"
#include "record/track/hash_keys.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/arguments.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/losses.h"
#include "valgrind/track/refs/holder_calls.h"
#include "valgrind/track/release_names.h"

typedef struct {
    HashNode node; /* Keyed by the outcome. */
    Bool is_known;
    union {
        WayOut way;
        Teardown teardown;
    };
} Known;

/* Such a function reads no argument, so the first is taken to be real. One that gives a result or
 * uses memory has a job, as a stub has, or x86's thunk for the program counter. */
static Bool does_nothing(const Outcome *outcome)
{
    const CodeBlock *block = code_block_at(outcome->key.function);

    if (!block || block->how != ENDS_IN_RETURN || array_size(block->instructions) > 2)
        return False;
    for (SizeT i = 0; i < array_size(block->ops); i++) {
        const Op *op = array_at(block->ops, i);

        if (op->instruction != block->last && (op->kind == OP_LOAD || op->kind == OP_STORE ||
                                               (op->kind == OP_PUT && op->number == ARCH_RESULT)))
            return False;
    }
    return True;
}

static UInt arguments_of(Habits *habits, const Outcome *outcome)
{
    UInt first = outcome->key.arguments & first_argument_bits(1);

    if (outcome->key.field)
        return 0;
    return habits_arguments(habits, outcome) ?: first && does_nothing(outcome) ? first : 0;
}

const WayOut *readings_way_out(Readings *readings, const Outcome *outcome)
{
    Known *known = HASH_NODE(Known, readings->ways, (Addr)outcome);
    UInt arguments = arguments_of(readings->habits, outcome);
    FramePath path = {outcome->key.exit, outcome->branches,
                      outcome->is_tail_called && !arguments ? 0 : outcome->key.function};

    if (!known->is_known && outcome->gain.return_address &&
        (!arguments || habits_surplus(readings->habits, outcome) > 0))
        known->way = way_out_within(outcome->gain.return_address,
                                    locations_unpacked(outcome->gain.copies), path);
    if (!known->is_known && !known->way.place && arguments)
        known->way = way_out_within(outcome->key.function, argument_locations(arguments), path);
    known->is_known = True;
    return &known->way;
}

static Note note_at(const WayOut *way, const Outcome *outcome, NoteKind kind)
{
    Note note = {.kind = kind};

    way_out_fill_note(way, trace_context(outcome->caller) ?: CONTEXT_CUT, &note);
    note.evidence.grade = GRADE_LIKELY;
    loss_note_word(&note, outcome->word);
    return note;
}

/* The last call before the entry `end` that was given the block, and began at or after `began`. */
static const HistoryEntry *last_given(Habits *habits, const Followed *followed,
                                      const HistoryEntry *end, UInt began)
{
    for (const HistoryEntry *entry = end; entry > (HistoryEntry *)followed->history->elements;) {
        entry--;
        if (entry->ended <= began)
            break;
        if (arguments_of(habits, entry->outcome))
            return entry;
    }
    return NULL;
}

static const HistoryEntry *end_of(const Followed *followed)
{
    return (HistoryEntry *)followed->history->elements + array_size(followed->history);
}

/* A helper that lowers a count tells its caller that the block is dead. */
static Bool has_killed(const Followed *followed, const Outcome *outcome, const WayOut *way)
{
    return followed->counter && !followed->count && outcome->key.changes < 0 &&
           (outcome->has_only_freed || way->handed_to ||
            !(liveness_at(outcome->key.return_address).bits[IN_REGISTER] & RESULT_BIT));
}

static Bool takes_parts(const Outcome *outcome)
{
    const HolderUse *use = holder_calls_of(outcome->key.function);

    return use && use->parts & outcome->key.arguments;
}

/* It is named as a destructor, has no way to free the block, and has not left that to another. */
static Bool is_failed_destructor(Habits *habits, const Outcome *outcome, const WayOut *way)
{
    return release_name_of(outcome->key.function) == NAMED_TO_FREE &&
           release_name_of(way->handed_to) < NAMED_TO_FREE_SOME && !outcome->key.changes &&
           context_is_root(way->releases) &&
           arguments_of(habits, outcome) & first_argument_bits(1) && !takes_parts(outcome) &&
           !habits_ever_takes_over(habits, outcome);
}

/* What a lost block points at. */
typedef enum { CONTENTS_LOST, CONTENTS_NONE, CONTENTS_FREED } Contents;

/* The last call to be given the block, if that left it dead and did not free it. An empty function
 * may be a hook, so it is not blamed if its caller disposes of the block on other ways. */
static Note find_destructor(Readings *readings, const Followed *followed, const Note *loss,
                            Contents contents)
{
    Bool is_callers =
        loss->evidence.grade == GRADE_SURE || !context_is_root(loss->evidence.releases);
    const HistoryEntry *entry = last_given(readings->habits, followed, end_of(followed), 0);
    ReleaseName blamed = NAMED_OTHERWISE;
    Note note = {0};

    if (!entry || entry->ended <= followed->last_stored)
        return note;
    while (entry && !entry->outcome->is_innocent && entry->outcome->key.stores <= 0 &&
           !habits_results(readings->habits, entry->outcome)) {
        const Outcome *outcome = entry->outcome;
        const WayOut *way = readings_way_out(readings, outcome);
        const HistoryEntry *inner = last_given(readings->habits, followed, entry, entry->began);
        /* A function that also empties structs which are no blocks was not to free this one. */
        Bool has_emptied = outcome->has_only_freed && !takes_parts(outcome) &&
                           contents + (way->is_emptied || way->handed_to) > CONTENTS_NONE;

        if (blamed == NAMED_TO_FREE && release_name_of(outcome->key.function) == NAMED_TO_EMPTY)
            break;
        if (way->place && (has_killed(followed, outcome, way) || has_emptied ||
                           (does_nothing(outcome) && !is_callers) ||
                           (is_failed_destructor(readings->habits, outcome, way) && !is_callers) ||
                           (way->is_owed && (!followed->counter || !followed->count)))) {
            note = note_at(way, outcome, NOTE_NOT_CONSUMED);
            blamed = release_name_of(outcome->key.function);
        }
        entry = way->handed_to ? inner : NULL;
    }
    return note;
}

static const Teardown *teardown_of(Readings *readings, const Outcome *outcome)
{
    Known *known = HASH_NODE(Known, readings->teardowns, (Addr)outcome);
    const OutcomeKey *key = &outcome->key;

    if (!known->is_known)
        known->teardown =
            teardown_of_argument((FramePath){key->exit, outcome->branches, key->function},
                                 argument_locations(key->arguments),
                                 (key->field - 1) * (Word)sizeof(Addr), outcome->holder);
    known->is_known = True;
    return &known->teardown;
}

static UInt times_in(const Followed *followed, const Outcome *outcome)
{
    UInt times = 0;

    for (SizeT i = 0; i < array_size(followed->history); i++) {
        const HistoryEntry *entry = array_at(followed->history, i);

        times += entry->outcome == outcome ? entry->times : 0;
    }
    return times;
}

/* Each such call loses one reference. So one that came more often was not meant to release it. */
static Bool is_suspect(const Followed *followed, const Outcome *outcome)
{
    const HolderUse *use = outcome->key.field ? holder_calls_of(outcome->key.function) : NULL;

    return use && use->holders & outcome->key.arguments && !outcome->is_innocent &&
           (outcome->key.changes || followed->count) &&
           !flow_is_in_c_library(outcome->key.function) &&
           times_in(followed, outcome) <= (UInt)MAX(followed->count, 1);
}

/* The less the code has to do with the lost field, the more it takes to show that the call was the
 * holder's last. Any function may read that field. */
static Bool has_ended_holder(const Outcome *outcome, const Teardown *teardown, Bool is_counted)
{
    UInt signs = (outcome->key.stores != 0) + outcome->has_released;

    if (!teardown->distance)
        return outcome->has_released || teardown->is_in_switch || (signs && !is_counted);
    /* One field says little of how far a local goes on. */
    ContextId neighbours = teardown->way.releases;
    Bool may_be_past_end =
        !outcome->word.holder &&
        (context_is_root(neighbours) || context_is_root(context_by_id(neighbours)->parent));

    return signs >
           (may_be_past_end || teardown->distance == 1 || teardown->distance > TEARDOWN_REACH);
}

/* If the holder was freed later, a call that left the pointer in it was only changing it. */
static Bool is_outlived(const Outcome *outcome, Bool was_holder_freed)
{
    return was_holder_freed && !outcome->key.stores && !release_name_of(outcome->key.function);
}

/* Of those that ended after an event. */
static Note find_teardown(Readings *readings, const Followed *followed, UInt since,
                          Bool was_holder_freed, UWord *distance)
{
    UWord least = ~(UWord)0;
    Note note = {0};

    for (SizeT i = array_size(followed->history); i-- > 0;) {
        const HistoryEntry *entry = array_at(followed->history, i);
        const Outcome *outcome = entry->outcome;

        if (entry->ended <= since || !is_suspect(followed, outcome) ||
            is_outlived(outcome, was_holder_freed))
            continue;
        const Teardown *teardown = teardown_of(readings, outcome);
        UWord doubt = MIN(teardown->distance, 2 * TEARDOWN_REACH) +
                      (outcome->key.stores  ? 0
                       : teardown->distance ? 2 * TEARDOWN_REACH
                                            : TEARDOWN_REACH / 2) +
                      (outcome->has_released ? 0 : TEARDOWN_REACH / 2);

        if (!teardown->way.grade || doubt > least || !has_ended_holder(outcome, teardown, !since))
            continue;
        least = doubt;
        *distance = teardown->distance;
        note = note_at(&teardown->way, outcome, teardown->kind);
    }
    return note;
}

Note last_calls_debt(Readings *readings, const Followed *followed)
{
    UWord distance;

    for (SizeT i = 0; i < array_size(followed->history); i++) {
        const Outcome *outcome = ARRAY_AT(HistoryEntry, followed->history, i)->outcome;

        if (!outcome->is_innocent && does_nothing(outcome) &&
            arguments_of(readings->habits, outcome) &&
            !habits_arguments(readings->habits, outcome) &&
            times_in(followed, outcome) <= (UInt)followed->count)
            return note_at(readings_way_out(readings, outcome), outcome, NOTE_GIVEN_NOT_RELEASED);
    }
    Note note = find_teardown(readings, followed, 0, False, &distance);

    note.kind = NOTE_FIELD_NOT_RELEASED;
    return note;
}

Bool last_calls_include(Habits *habits, const Followed *followed, const HistoryEntry *entry)
{
    const HistoryEntry *last = last_given(habits, followed, end_of(followed), 0);

    return entry->ended > followed->last_stored && (!last || last->began < entry->ended);
}

static Contents contents_of(const Graph *graph, NodeId node, const Block *block)
{
    Addr end = block->start + block->size;
    Block held;

    for (Addr word = block->start; (word = store_shadow_next(word, end)); word += sizeof(Addr)) {
        if (!stored_trace(*store_entry(word), *(const Addr *)word, &held))
            return CONTENTS_FREED;
    }
    for (UInt edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        NodeId to = EDGE_TARGET(graph_edge(graph, edge));

        if (to != node && leak_kind_is_lost(graph->kind[to]))
            return CONTENTS_LOST;
    }
    return CONTENTS_NONE;
}

/* A callee that only borrows the block may put it in a holder of its own for a time, as in an
 * iterator. That is the last pointer to go, but the lender still owes the release. */
static Note find_lender(Readings *readings, const Followed *followed, const HistoryEntry *used)
{
    if (!used || followed->last_stored <= used->began || followed->last_stored > used->ended ||
        used->outcome->key.stores || used->outcome->key.changes ||
        !habits_only_borrows(readings->habits, used->outcome))
        return (Note){0};
    for (const HistoryEntry *entry = used + 1; entry < end_of(followed); entry++) {
        const Outcome *outcome = entry->outcome;

        if (outcome->key.field || entry->began > used->began)
            continue;
        const WayOut *way = outcome->gain.copies ? readings_way_out(readings, outcome) : NULL;

        return way && way->grade && !habits_results(readings->habits, outcome)
                   ? note_at(way, outcome, NOTE_LEFT)
                   : (Note){0};
    }
    return (Note){0};
}

/* `loss` is the note of where its last pointer went. */
static Note note_from_history(Readings *readings, const Block *block, const Note *loss,
                              Contents contents)
{
    const Followed *followed = followed_block(block);
    Note note = find_destructor(readings, followed, loss, contents);
    const HistoryEntry *used = last_given(readings->habits, followed, end_of(followed), 0);
    UWord distance = 0;

    if (note.context || (followed->count && followed_has_count(followed, block)))
        return note;
    if (loss->kind != NOTE_LEFT && (note = find_lender(readings, followed, used)).context)
        return note;
    note =
        find_teardown(readings, followed, MAX(followed->last_stored, used ? used->began : 0),
                      loss->kind == NOTE_HOLDER_FREED || loss->kind == NOTE_FIELD_LEFT, &distance);
    if (!followed->count && note.context)
        return (Note){NOTE_NOT_CONSUMED, note.context, .passed = note.passed,
                      .evidence = note.evidence};
    if (distance == 1)
        return (Note){0};
    if (distance && (loss->kind == NOTE_FIELD_LEFT || loss->kind == NOTE_NOT_CONSUMED))
        return (Note){0};
    return note;
}

/* What a history has shown of some blocks. */
typedef struct {
    DoubleKey key;
    Note note;
} Lesson;

typedef struct {
    Graph *graph;
    Readings readings;
    HashTable by_loss; /* By the context of the way that they were lost, and their site. */
    HashTable by_kind; /* By their allocating line and their size: a destructor's fault. */
} Lessons;

static Lesson *lesson_of_kind(Lessons *lessons, const Block *block)
{
    const char *line = ranking_label(site_by_id(block->owner.site)->context);

    return DOUBLE_KEY_NODE(Lesson, lessons->by_kind, (Addr)line, block->size);
}

static void replace_loss(Note *loss, const Note *better)
{
    uint32_t age = loss->amount;

    *loss = better->context ? *better : *loss;
    loss->amount = age;
}

static void learn(Lessons *lessons, NodeId node, const Block *block, Note *loss)
{
    Readings *readings = &lessons->readings;

    if (!followed_block(block))
        return;
    readings->habits = readings->habits ?: habits_survey(lessons->graph->arena);
    Note note = note_from_history(readings, block, loss, contents_of(lessons->graph, node, block));

    DOUBLE_KEY_NODE(Lesson, lessons->by_loss, loss->context, block->owner.site)->note = note;
    if (note.kind == NOTE_NOT_CONSUMED && context_is_root(note.evidence.releases))
        lesson_of_kind(lessons, block)->note = note;
    replace_loss(loss, &note);
}

/* A block that was not followed gets the answer of one that was. And a destructor that never frees
 * explains all the blocks of its kind, though it may be inlined where they were lost. */
static void apply(Lessons *lessons, NodeId node, const Block *block, Note *loss)
{
    const Site *site = site_by_id(block->owner.site);

    (void)node;
    if (!followed_block(block))
        replace_loss(
            loss,
            &DOUBLE_KEY_NODE(Lesson, lessons->by_loss, loss->context, block->owner.site)->note);
    if (loss->kind != NOTE_NOT_CONSUMED && loss->evidence.grade != GRADE_SURE &&
        site->live_blocks == site->total_blocks)
        replace_loss(loss, &lesson_of_kind(lessons, block)->note);
}

static void each_loss(Lessons *lessons, void (*visit)(Lessons *, NodeId, const Block *, Note *))
{
    const Graph *graph = lessons->graph;

    for (NodeId node = 0; node < graph->block_count; node++) {
        const Note *loss = graph->kind[node] == LEAK_DEFINITE ? last_loss(graph, node) : NULL;
        Block block;

        if (loss && pointee_of(graph->blocks[node].start, &block))
            visit(lessons, node, &block, (Note *)loss);
    }
}

void last_calls_explain(Graph *graph)
{
    Lessons lessons = {graph, readings_start(graph->arena), .by_loss.arena = graph->arena,
                       .by_kind.arena = graph->arena};

    each_loss(&lessons, learn);
    each_loss(&lessons, apply);
}
