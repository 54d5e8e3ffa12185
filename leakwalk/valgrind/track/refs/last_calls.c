#include "valgrind/track/refs/last_calls.h"

#include "core/blame/ranking.h"
#include "core/graph/last_losses.h"
#include "record/heap/heap.h"
#include "record/track/hash_keys.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/arguments.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/refs/earlier_events.h"
#include "valgrind/track/refs/emptied_blocks.h"
#include "valgrind/track/refs/holder_calls.h"
#include "valgrind/track/refs/left_fields.h"
#include "valgrind/track/release_names.h"

/* The last call before the entry `end` that was given the block, and began at or after `began`. */
static const HistoryEntry *last_given(Habits *habits, const Followed *followed,
                                      const HistoryEntry *end, UInt began)
{
    for (const HistoryEntry *entry = end; entry > (HistoryEntry *)followed->history->elements;) {
        entry--;
        if (entry->ended <= began)
            break;
        if (readings_arguments(habits, entry->outcome))
            return entry;
    }
    return NULL;
}

static const HistoryEntry *end_of(const Followed *followed)
{
    return (HistoryEntry *)followed->history->elements + array_size(followed->history);
}

const HistoryEntry *last_calls_latest(Habits *habits, const Followed *followed)
{
    return last_given(habits, followed, end_of(followed), 0);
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
           readings_arguments(habits, outcome) & first_argument_bits(1) && !takes_parts(outcome) &&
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
    const HistoryEntry *entry = last_calls_latest(readings->habits, followed);
    Bool is_dead = followed->counter && !followed->count;
    ReleaseName blamed = NAMED_OTHERWISE;
    Note note = {0};

    if (!entry || entry->ended <= followed->last_stored)
        return note;
    while (entry && (!entry->outcome->is_innocent || is_dead) && entry->outcome->key.stores <= 0 &&
           !habits_results(readings->habits, entry->outcome)) {
        const Outcome *outcome = entry->outcome;
        const WayOut *way = readings_way_out(readings, outcome);
        const HistoryEntry *inner = last_given(readings->habits, followed, entry, entry->began);
        /* A function that also empties structs which are no blocks was not to free this one. */
        Bool has_emptied = outcome->has_only_freed && !takes_parts(outcome) &&
                           !readings_is_installed(outcome) &&
                           contents + (way->is_emptied || way->handed_to) > CONTENTS_NONE;

        if (blamed == NAMED_TO_FREE && release_name_of(outcome->key.function) == NAMED_TO_EMPTY)
            break;
        if (way->place && (has_killed(followed, outcome, way) || has_emptied ||
                           (is_dead && release_name_of(outcome->key.function) == NAMED_TO_FREE) ||
                           (readings_is_empty(outcome) && !is_callers) ||
                           (is_failed_destructor(readings->habits, outcome, way) && !is_callers) ||
                           (way->is_owed && (!followed->counter || !followed->count)))) {
            note = readings_note(way, outcome, NOTE_NOT_CONSUMED);
            blamed = release_name_of(outcome->key.function);
        }
        entry = way->handed_to ? inner : NULL;
    }
    return note;
}

Note last_calls_debt(Readings *readings, const Followed *followed)
{
    UWord distance;

    for (SizeT i = 0; i < array_size(followed->history); i++) {
        const Outcome *outcome = followed_entry(followed, i)->outcome;

        if (!outcome->is_innocent && readings_is_empty(outcome) &&
            readings_arguments(readings->habits, outcome) &&
            !habits_arguments(readings->habits, outcome) &&
            followed_times(followed, outcome) <= (UInt)followed->count)
            return readings_note(readings_way_out(readings, outcome), outcome,
                                 NOTE_GIVEN_NOT_RELEASED);
    }
    Note note = left_fields_teardown(readings, followed, 0, False, &distance);

    note.kind = NOTE_FIELD_NOT_RELEASED;
    return note;
}

Bool last_calls_include(Habits *habits, const Followed *followed, const HistoryEntry *entry)
{
    const HistoryEntry *last = last_calls_latest(habits, followed);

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
        habits_ever_takes_over(readings->habits, used->outcome))
        return (Note){0};
    for (const HistoryEntry *entry = used + 1; entry < end_of(followed); entry++) {
        const Outcome *outcome = entry->outcome;

        if (outcome->key.field || entry->began > used->began)
            continue;
        const WayOut *way = outcome->gain.copies ? readings_way_out(readings, outcome) : NULL;

        return way && way->grade && !habits_results(readings->habits, outcome)
                   ? readings_note(way, outcome, NOTE_LEFT)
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
    const HistoryEntry *used = last_calls_latest(readings->habits, followed);
    UInt last_use = used ? used->began : 0;
    UWord distance = 0;

    if (note.context || (followed->count && followed_has_count(followed, block)))
        return note;
    if (loss->evidence.grade != GRADE_SURE &&
        (note = emptied_blocks_explain(followed, last_use)).context)
        return note;
    if (loss->kind != NOTE_LEFT && (note = find_lender(readings, followed, used)).context)
        return note;
    if ((note = earlier_events_before_stray_copy(followed, last_use)).context)
        return note;
    UInt since = MAX(followed->last_stored, last_use);

    note = left_fields_teardown(readings, followed, since,
                                loss->kind == NOTE_HOLDER_FREED || loss->kind == NOTE_FIELD_LEFT,
                                &distance);
    if (!note.context && loss->kind == NOTE_HOLDER_FREED)
        note = left_fields_finalizer(readings, followed, since);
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
