#include "record/track/refs/reference_notes.h"

#include "record/heap/heap.h"
#include "record/track/refs/pairing.h"
#include "record/track/refs/references.h"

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
    ULong blocks;
} Total;

/* A walk that is abandoned leaves all three full, and the next clears them. */
static Arena lasting, for_survey, for_counter;
static HashTable groups;

/* The count that is described, or else the busiest: a shared_ptr's weak count matters only once its
 * strong one is zero. */
static bool is_better(const Counter *one, const Counter *other)
{
    if (!other || one->offset == OFFSET_DESCRIBED || other->offset == OFFSET_DESCRIBED)
        return !other || one->offset == OFFSET_DESCRIBED;
    return (THREE_WAY(one->has_been_shared, other->has_been_shared)
                ?: THREE_WAY(one->steps, other->steps)) > 0;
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

static void join_group(const Block *block, BlockTraits traits, void *data)
{
    HashTable *by_counter = data;
    Group wanted = group_for(block);

    (void)traits;
    if (!wanted.counter || HASH_NODE_LIKE(Group, groups, wanted, groups_differ)->blocks++)
        return;
    LiveHistories *live = HASH_NODE(LiveHistories, *by_counter, wanted.counter);
    live->histories = live->histories ?: NEW_ARRAY_IN(by_counter->arena, History);
    array_add(live->histories, &(History){wanted.node.key});
}

static Pairing *learn_from_all(Takers *takers)
{
    Pairing *general = pairing_start(&for_survey, takers, NULL, 0);

    for (CounterId id = 1; id < all_counters.count; id++) {
        if (references_ended(id) && counter_is_count(counter_by_id(id))) {
            pairing_learn(pairing_start(&for_counter, takers, general, id), references_ended(id),
                          general);
            arena_clear(&for_counter);
        }
    }
    return general;
}

static void pair_counter(Takers *takers, Pairing *general, const LiveHistories *live)
{
    CounterId counter = live->node.key;
    Pairing *pairing = pairing_start(&for_counter, takers, general, counter);

    if (references_ended(counter))
        pairing_learn(pairing, references_ended(counter), pairing);
    else
        pairing_learn_from_live(pairing, live->histories);
    for (size_t i = 0; i < array_size(live->histories); i++) {
        History history = *ARRAY_AT(History, live->histories, i);
        Group *group =
            hash_find_like(&groups, &(Group){{history}, .counter = counter}, groups_differ);

        group->leftovers = NEW_ARRAY_IN(takers->spots.arena, Leftover);
        pairing_find_leftovers(pairing, history, group->leftovers);
    }
    arena_clear(&for_counter);
}

/* Whether there is anything unusual in a block still having such a reference. */
static bool is_suspect(const Leftover *leftover)
{
    return leftover->is_sure && !leftover->came_with_block &&
           (leftover->is_usually_brief || !leftover->is_ever_released);
}

/* A block that is still held may well be held by this very reference, and rightly. It is news if
 * that alone keeps many blocks from ending as their siblings do. A few may belong to calls that are
 * in progress. */
static LeakKind mildest_kind(const Leftover *leftover, const Counter *counter, unsigned others,
                             ULong blocks)
{
    enum { MANY = 10, BLOCKS_FOR_AN_ENDING = 4 };

    if (!is_suspect(leftover))
        return LEAK_DEFINITE;
    if (blocks >= MANY && !others && (leftover->is_usually_prompt || !leftover->is_ever_released) &&
        counter->endings * BLOCKS_FOR_AN_ENDING >= counter->blocks)
        return LEAK_REACHABLE;
    return leftover->is_ever_released ? LEAK_DEFINITE : LEAK_INDIRECT;
}

static void add_notes(Group *group, const Leftover *leftover, ULong blocks)
{
    unsigned others = history_of_word(group->node.key, group->counter).value - leftover->amount;
    const Counter *counter = counter_by_id(group->counter);
    /* A library may count the users of a thing that it never frees, such as a type. */
    bool needs_pointers = is_suspect(leftover) && (counter->endings || leftover->is_usually_brief ||
                                                   !spot_is_in_shared_library(leftover->taker));
    Note note = {NOTE_NEVER_RELEASED, .amount = leftover->amount,
                 .mildest = mildest_kind(leftover, counter, others, blocks),
                 .others = needs_pointers ? MIN(others, UINT16_MAX) : 0};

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

/* The creator is blamed only if all else balances: a compiler can leave out its last step. */
static void write_notes(Arena *arena)
{
    HashTable totals = {.arena = arena};

    for (unsigned number = 0; number < groups.count; number++) {
        const Group *group = HASH_AT(Group, groups, number);

        for (size_t i = 0; i < array_size(group->leftovers); i++) {
            const Leftover *leftover = ARRAY_AT(Leftover, group->leftovers, i);

            HASH_NODE(Total, totals, leftover->context)->blocks += group->blocks;
        }
    }
    for (unsigned number = 0; number < groups.count; number++) {
        Group *group = HASH_AT(Group, groups, number);

        group->notes = NEW_ARRAY_IN(&lasting, Note);
        for (size_t i = 0; i < array_size(group->leftovers); i++) {
            const Leftover *leftover = ARRAY_AT(Leftover, group->leftovers, i);

            if (!leftover->came_with_block || array_size(group->leftovers) == 1)
                add_notes(group, leftover, HASH_NODE(Total, totals, leftover->context)->blocks);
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
        Pairing *general = learn_from_all(takers);

        for (unsigned i = 0; i < by_counter.count; i++)
            pair_counter(takers, general, HASH_AT(LiveHistories, by_counter, i));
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
