#include "record/track/refs/reference_notes.h"

#include "record/heap/heap.h"
#include "record/track/hash_keys.h"
#include "record/track/refs/pairing.h"
#include "record/track/refs/references.h"

/* The live blocks that have the same log and counter, and so get the same notes. */
typedef struct {
    DoubleKey key; /* The log and the counter. */
    int value;     /* Of their count. */
    ULong blocks;
    Array *found; /* Of Unreleased, and only while the notes are prepared. */
    Array *notes;
} Group;

typedef struct {
    HashNode node; /* Keyed by the counter. */
    Array *logs;
} LiveLogs;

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
                ?: THREE_WAY(one->changes, other->changes)) > 0;
}

/* The block's count, or 0 if it has none above zero. If that has never changed, the log is made to
 * have the reference that came with the block. */
static CounterId count_of(const Block *block, RefLog *its_log)
{
    RefLog log = references_log(block);
    const Counter *best = NULL;

    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        const Counter *counter = counter_by_id(id);
        int value = log ? ref_log_state(log, id).value : 1;

        if (value > 0 && is_better(counter, best) &&
            (log ? counter_is_count(counter) : counter_is_proven(counter)) &&
            (counter->offset == OFFSET_DESCRIBED || references_word_is(block, counter, value)))
            best = counter;
    }
    if (best && !log)
        log = ref_log_add(log, best->id, site_by_id(best->site)->context, 1);
    *its_log = log;
    return best ? best->id : 0;
}

static void join_group(const Block *block, BlockTraits traits, void *data)
{
    HashTable *by_counter = data;
    RefLog log;
    CounterId counter = count_of(block, &log);

    (void)traits;
    if (!counter || DOUBLE_KEY_NODE(Group, groups, log, counter)->blocks++)
        return;
    LiveLogs *live = HASH_NODE(LiveLogs, *by_counter, counter);
    live->logs = live->logs ?: NEW_ARRAY_IN(by_counter->arena, RefLog);
    array_add(live->logs, &log);
}

static Pairing *learn_from_all(Requesters *requesters)
{
    Pairing *general = pairing_start(&for_survey, requesters, NULL, 0);

    for (CounterId id = 1; id < all_counters.count; id++) {
        if (references_dead_logs(id) && counter_is_count(counter_by_id(id))) {
            pairing_learn(pairing_start(&for_counter, requesters, general, id),
                          references_dead_logs(id), general);
            arena_rewind(&for_counter);
        }
    }
    return general;
}

/* Adds to `totals` how many blocks have an unreleased reference from each context. */
static void pair_counter(Requesters *requesters, Pairing *general, const LiveLogs *live,
                         HashTable *totals)
{
    CounterId counter = live->node.key;
    Pairing *pairing = pairing_start(&for_counter, requesters, general, counter);

    if (references_dead_logs(counter))
        pairing_learn(pairing, references_dead_logs(counter), pairing);
    else
        pairing_learn_from_live(pairing, live->logs);
    for (size_t i = 0; i < array_size(live->logs); i++) {
        RefLog log = *ARRAY_AT(RefLog, live->logs, i);
        Group *group = DOUBLE_KEY_FIND(groups, log, counter);

        group->value = ref_log_state(log, counter).value;
        group->found = NEW_ARRAY_IN(requesters->tree.arena, Unreleased);
        pairing_find_unreleased(pairing, log, group->found);
        for (size_t k = 0; k < array_size(group->found); k++) {
            ContextId context = ARRAY_AT(Unreleased, group->found, k)->context;

            HASH_NODE(SumNode, *totals, context)->sum += (Long)group->blocks;
        }
    }
    arena_rewind(&for_counter);
}

/* Whether there is anything unusual in a block still having such a reference. */
static bool is_suspect(const Unreleased *unreleased)
{
    return unreleased->is_sure && !unreleased->came_with_block &&
           (unreleased->is_usually_local || !unreleased->is_ever_released);
}

/* How lost a block must be for the note to be shown. A reachable one is mostly held rightly, unless
 * this reference alone keeps many alive while others of their site are freed. It takes many, since
 * a few may belong to calls in progress. */
static LeakKind mildest_kind(const Unreleased *unreleased, const Counter *counter, unsigned others,
                             ULong blocks)
{
    enum { MANY = 10, BLOCKS_PER_DEATH = 4 };

    if (!is_suspect(unreleased))
        return LEAK_DEFINITE;
    if (blocks >= MANY && !others &&
        (unreleased->is_usually_immediate || !unreleased->is_ever_released) &&
        counter->deaths * BLOCKS_PER_DEATH >= counter->blocks)
        return LEAK_REACHABLE;
    return unreleased->is_ever_released ? LEAK_DEFINITE : LEAK_INDIRECT;
}

static void add_notes(Group *group, const Unreleased *unreleased, ULong blocks)
{
    unsigned others = group->value - unreleased->amount;
    const Counter *counter = counter_by_id(group->key.second);
    /* A library may count the users of a thing that it never frees, such as a type. */
    bool needs_pointers =
        is_suspect(unreleased) && (counter->deaths || unreleased->is_usually_local ||
                                   !in_shared_library(unreleased->acquirer));
    Note note = {NOTE_NEVER_RELEASED, .amount = unreleased->amount,
                 .mildest = mildest_kind(unreleased, counter, others, blocks),
                 .others = needs_pointers ? MIN(others, UINT16_MAX) : 0};

    if (unreleased->is_sure && !unreleased->came_with_block) {
        note.evidence.grade = GRADE_LIKELY;
        note.context = unreleased->acquirer->context;
        note.passed = MIN(unreleased->acquirer->passed, UINT8_MAX);
    } else if (unreleased->is_sure && !context_is_root(unreleased->context)) {
        note.kind = NOTE_CREATOR_KEPT;
        note.context = unreleased->context;
    }
    array_add(group->notes, &note);
    if (unreleased->releaser) {
        note.kind = NOTE_OTHERS_RELEASED;
        note.evidence.grade = GRADE_NONE;
        note.context = unreleased->releaser->context;
        note.passed = MIN(unreleased->releaser->passed, UINT8_MAX);
        array_add(group->notes, &note);
    }
}

/* The creator is blamed only if all else balances: a compiler can leave out its last decrement. */
static void write_notes(HashTable *totals)
{
    for (unsigned number = 0; number < groups.count; number++) {
        Group *group = HASH_AT(Group, groups, number);

        group->notes = NEW_ARRAY_IN(&lasting, Note);
        for (size_t i = 0; i < array_size(group->found); i++) {
            const Unreleased *unreleased = ARRAY_AT(Unreleased, group->found, i);

            if (!unreleased->came_with_block || array_size(group->found) == 1)
                add_notes(group, unreleased, HASH_NODE(SumNode, *totals, unreleased->context)->sum);
        }
    }
}

void reference_notes_prepare(void)
{
    HashTable by_counter = {.arena = &for_survey};
    HashTable totals = {.arena = &for_survey};

    arena_clear(&for_survey);
    arena_clear(&for_counter);
    arena_clear(&lasting);
    groups = (HashTable){.arena = &lasting};
    each_inner_block(&for_survey, join_group, &by_counter);
    if (groups.count) {
        Requesters *requesters = requesters_survey(&for_survey);
        Pairing *general = learn_from_all(requesters);

        for (unsigned i = 0; i < by_counter.count; i++)
            pair_counter(requesters, general, HASH_AT(LiveLogs, by_counter, i), &totals);
        write_notes(&totals);
    }
    arena_clear(&for_counter);
    arena_clear(&for_survey);
}

void reference_notes_give(const Block *block, GraphSink *sink)
{
    RefLog log;
    CounterId counter = count_of(block, &log);
    const Group *group = DOUBLE_KEY_FIND(groups, log, counter);

    for (size_t i = 0; group && i < array_size(group->notes); i++)
        sink->note(sink, ARRAY_AT(Note, group->notes, i));
}
