#include "record/track/reference_notes.h"

#include "record/heap/heap.h"
#include "record/track/pairing.h"
#include "record/track/references.h"

/* The live blocks that have one history in one counter. */
typedef struct {
    HashNode node; /* Keyed by the history. */
    CounterId counter;
    ULong blocks;
    Array *leftovers; /* Only while the notes are prepared. */
    Array *notes;
} Group;

typedef struct {
    HashNode node; /* Keyed by the counter. */
    Array *histories;
} LiveHistories;

typedef struct {
    HashNode node; /* Keyed by a rise's context. */
    ULong amount;
} Total;

/* A walk that is abandoned leaves all three full, and the next clears them. */
static Arena lasting, for_survey, for_counter;
static HashTable groups;

/* The count that is described, or else the busiest: a shared_ptr's weak count matters only once its
 * strong one is zero. */
static bool is_better(const Counter *one, const Counter *other)
{
    return !other || one->offset == OFFSET_DESCRIBED ||
           (other->offset != OFFSET_DESCRIBED && one->steps > other->steps);
}

/* Its `counter` is 0 if the block has no count above zero. One that has taken no step still has the
 * reference that came with it. */
static Group group_for(const Block *block)
{
    History history = references_history(block);
    const Counter *best = NULL;

    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        const Counter *counter = counter_by_id(id);
        int value = history ? history_of_word(history, id).value : 1;

        if (value > 0 && is_better(counter, best) &&
            (history ? counter_is_count(counter) : counter_is_proven(counter)) &&
            (counter->offset == OFFSET_DESCRIBED || references_word_is(block, counter, value)))
            best = counter;
    }
    if (best && !history)
        history = history_add(history, best->id, site_by_id(best->site)->context, 1);
    return (Group){{history}, .counter = best ? best->id : 0};
}

static bool groups_differ(const void *first, const void *second)
{
    return ((const Group *)first)->counter != ((const Group *)second)->counter;
}

static void join_group(const Block *block, const ForeignHeap *heap, void *data)
{
    HashTable *by_counter = data;
    Group wanted = group_for(block);

    (void)heap;
    if (!wanted.counter || HASH_NODE_LIKE(Group, groups, wanted, groups_differ)->blocks++)
        return;
    LiveHistories *live = HASH_NODE(LiveHistories, *by_counter, wanted.counter);
    live->histories = live->histories ?: NEW_ARRAY_IN(by_counter->arena, History);
    array_add(live->histories, &(History){wanted.node.key});
}

static void pair_counter(Takers *takers, const LiveHistories *live)
{
    CounterId counter = live->node.key;
    Pairing *pairing = pairing_learn(&for_counter, takers, counter,
                                     site_by_id(counter_by_id(counter)->site)->context,
                                     references_ended(counter), live->histories);

    for (size_t i = 0; i < array_size(live->histories); i++) {
        History history = *ARRAY_AT(History, live->histories, i);
        Group *group =
            hash_find_like(&groups, &(Group){{history}, .counter = counter}, groups_differ);

        group->leftovers = NEW_ARRAY_IN(takers->spots.arena, Leftover);
        pairing_find_leftovers(pairing, history, group->leftovers);
    }
    arena_clear(&for_counter);
}

/* A block that is still held, even by a lost one, may well be held by this very reference. That is
 * unlikely if its taker keeps none for long, or if it is the only kind that keeps blocks from
 * ending. A few may also belong to calls that are in progress. */
static LeakKind mildest_kind(const Leftover *leftover, const Counter *counter, ULong total)
{
    enum { MANY = 10 };
    bool is_ever_released = takers_is_ever_released(leftover->context);

    if (!leftover->is_sure || leftover->came_with_block ||
        (is_ever_released && !leftover->is_usually_brief))
        return LEAK_DEFINITE;
    bool stands_out = leftover->is_usually_brief || counter->endings || leftover->amount >= MANY;
    return stands_out && total >= MANY ? LEAK_REACHABLE : LEAK_INDIRECT;
}

static void add_notes(Group *group, const Leftover *leftover, ULong total)
{
    Note note = {NOTE_NEVER_RELEASED, .amount = leftover->amount,
                 .mildest = mildest_kind(leftover, counter_by_id(group->counter), total)};

    if (leftover->is_sure && !leftover->came_with_block) {
        note.context = leftover->taker->context;
        note.passed = MIN(leftover->taker->passed, UINT8_MAX);
    } else if (leftover->is_sure && !context_is_root(leftover->context)) {
        note.kind = NOTE_CREATOR_KEPT;
        note.context = leftover->context;
    }
    array_add(group->notes, &note);
    if (leftover->releaser) {
        note.kind = NOTE_OTHERS_RELEASED;
        note.context = leftover->releaser->context;
        note.passed = MIN(leftover->releaser->passed, UINT8_MAX);
        array_add(group->notes, &note);
    }
}

static void write_notes(Arena *arena)
{
    HashTable totals = {.arena = arena};

    for (unsigned number = 0; number < groups.count; number++) {
        const Group *group = HASH_AT(Group, groups, number);

        for (size_t i = 0; i < array_size(group->leftovers); i++) {
            const Leftover *leftover = ARRAY_AT(Leftover, group->leftovers, i);

            HASH_NODE(Total, totals, leftover->context)->amount += leftover->amount * group->blocks;
        }
    }
    for (unsigned number = 0; number < groups.count; number++) {
        Group *group = HASH_AT(Group, groups, number);

        group->notes = NEW_ARRAY_IN(&lasting, Note);
        for (size_t i = 0; i < array_size(group->leftovers); i++) {
            const Leftover *leftover = ARRAY_AT(Leftover, group->leftovers, i);

            add_notes(group, leftover, HASH_NODE(Total, totals, leftover->context)->amount);
        }
    }
}

void reference_notes_prepare(void)
{
    HashTable by_counter = {.arena = &for_survey};

    arena_clear(&for_survey);
    arena_clear(&for_counter);
    arena_clear(&lasting);
    groups = (HashTable){.arena = &lasting};
    each_inner_block(&for_survey, join_group, &by_counter);
    if (groups.count) {
        Takers *takers = takers_survey(&for_survey);

        for (unsigned i = 0; i < by_counter.count; i++)
            pair_counter(takers, HASH_AT(LiveHistories, by_counter, i));
        write_notes(&for_survey);
    }
    arena_clear(&for_survey);
}

void reference_notes_give(const Block *block, GraphSink *sink)
{
    Group wanted = group_for(block);
    const Group *group = hash_find_like(&groups, &wanted, groups_differ);

    for (size_t i = 0; group && i < array_size(group->notes); i++)
        sink->note(sink, ARRAY_AT(Note, group->notes, i));
}
