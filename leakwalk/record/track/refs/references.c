#include "record/track/refs/references.h"

#include "record/heap/heap.h"
#include "record/process/memory.h"
#include "record/track/refs/requesters.h"

#define NOTHING_WATCHED ((Addr)0xDEAD1)

Addr references_watched = NOTHING_WATCHED;
void (*references_listener)(const Block *, const Counter *, const CountChange *);

static ColumnId column;
static ContextFinder context_at;
static Table dead_logs; /* Of Array *. */

RefLog references_log(const Block *block)
{
    return column_get(column, block);
}

const Array *references_dead_logs(CounterId counter)
{
    return *TABLE_REACH(Array *, dead_logs, counter);
}

/* Keeps the first few logs of freed blocks, and later ones that have a new context. True if it has
 * kept this one, which must then never be freed. */
static bool keep_as_example(RefLog log, CounterId counter)
{
    enum { ALWAYS_KEPT = 24, MOST_KEPT = 200 };
    bool is_new = false;

    if (!ref_log_mark_studied(log, counter))
        return false;
    Array **dead = TABLE_REACH(Array *, dead_logs, counter);
    Array *totals = ref_log_sums(log, counter);
    for (size_t i = 0; i < array_size(totals); i++)
        is_new |= requesters_note_release(ARRAY_AT(ContextSum, totals, i)->context);
    array_delete(totals);
    if (ref_log_is_long(log) || array_size(*dead) >= (is_new ? MOST_KEPT : ALWAYS_KEPT))
        return false;
    *dead = *dead ?: NEW_ARRAY(RefLog);
    array_add(*dead, &log);
    return true;
}

bool references_word_is(const Block *block, const Counter *counter, int value)
{
    uint16_t lowest; /* Which every size of count has. */

    return counter->offset < block->size &&
           memory_read(block->start + counter->offset, &lowest, sizeof lowest) &&
           lowest == (uint16_t)value;
}

/* Completes a dying block's log. Its last release may have stored a constant 0 or nothing, and then
 * the call of free stands for it. `has_died` is whether the word has ended as a count does. */
static RefLog close_count(const Block *block, RefLog log, Counter *counter, bool *has_died)
{
    WordState state = ref_log_state(log, counter->id);

    *has_died = false;
    if (!state.is_known || counter->is_rejected)
        return log;
    bool lacks_decrement = state.value == 1;
    if (lacks_decrement && !counter->is_tested && references_word_is(block, counter, 0))
        state = (WordState){.is_known = true};
    *has_died = counter_note_death(counter, &state) &&
                (counter->latest_decrement || !counter->starts_at_zero);
    if (!*has_died || !lacks_decrement)
        return log;
    ContextId freer = context_at(0);
    requesters_note_change(freer, counter->id, false);
    return ref_log_add(log, counter->id, freer, -1);
}

static void close_log(const Block *block, RefLog log)
{
    bool is_kept = false;
    bool has_died;

    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        log = close_count(block, log, counter_by_id(id), &has_died);
        is_kept |= has_died && keep_as_example(log, id);
    }
    if (!is_kept)
        ref_log_free(log);
}

static void on_death(const Block *block)
{
    RefLog log = references_log(block);

    if (references_watched == block->start)
        references_watched = NOTHING_WATCHED;
    if (log)
        close_log(block, log);
}

/* Its counters are those of its site, which is about to change. */
static void on_resize(const Block *old, size_t size)
{
    (void)size;
    ref_log_free(references_log(old));
    column_set(column, old, LOG_EMPTY);
}

/* A few blocks are enough to see which lines store pointers. */
static void watch_if_early(const Block *block, const Counter *counter)
{
    enum { BLOCKS_WATCHED = 16, CHANGES_WATCHED = 1000 };

    if (counter->blocks <= BLOCKS_WATCHED && counter->changes <= CHANGES_WATCHED &&
        !counter->is_rejected)
        references_watched = block->start;
}

static void on_birth(const Block *block)
{
    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next)
        watch_if_early(block, counter_by_id(id));
}

void references_note_store(Addr instruction)
{
    enum { MOST_IN_A_ROW = 8 };
    static Addr latest;
    static unsigned in_a_row;

    requesters_note_store(context_at(instruction));
    in_a_row = references_watched == latest ? in_a_row + 1 : 0;
    latest = references_watched;
    if (in_a_row >= MOST_IN_A_ROW)
        references_watched = latest = NOTHING_WATCHED;
}

void references_start(ContextFinder find_context)
{
    static Observer observer = {.born = on_birth, .dying = on_death, .resizing = on_resize};

    column = column_create();
    context_at = find_context;
    observers_add(&observer);
}

/* The word does not have the value that its log ends at, so this adds the difference. That is its
 * first value, or an anomaly, or a jump from 0 to 1: an interpreter has reused a dead object. */
static RefLog fill_gap(RefLog log, Counter *counter, WordState *state, int value)
{
    ContextId context = site_by_id(counter->site)->context;

    if (state->is_known && (state->value || value != 1)) {
        counter_note_anomaly(counter);
        return ref_log_add(log, counter->id, CONTEXT_UNKNOWN, value - state->value);
    }
    if (state->is_known) {
        RefLog dead = log;

        log = ref_log_without(dead, counter->id);
        counter_note_death(counter, state);
        if (!keep_as_example(dead, counter->id))
            ref_log_free(dead);
        *state = (WordState){0};
        context = CONTEXT_ROOT;
    }
    return ref_log_add(log, counter->id, context, value);
}

static void record_change(const Block *block, Counter *counter, const CountChange *change)
{
    RefLog log = references_log(block);
    WordState state = ref_log_state(log, counter->id);
    ContextId context = context_at(change->instruction);

    if (UNLIKELY(state.value != change->old))
        log = fill_gap(log, counter, &state, change->old);
    counter_note_change(counter, &state, change, context);
    requesters_note_change(context, counter->id, change->amount > 0);
    watch_if_early(block, counter);
    column_set(column, block, ref_log_add(log, counter->id, context, change->amount));
    if (references_listener)
        references_listener(block, counter, change);
}

static bool find_block(Addr address, Block *block)
{
    return any_block_holding(address, block) && !site_is_of_chunks(block->owner.site);
}

WordStatus references_note_change(Addr word, const CountChange *change)
{
    enum { NEAR_AN_END = 256, LARGEST_OBJECT = 2048 };
    bool is_final;
    Block block;

    if (!change->old && !(change->traits & CHANGE_ADDS))
        return WORD_MAY_BE_FOLLOWED; /* It is being given its first value. */
    if (!find_block(word, &block))
        return WORD_IS_IN_NO_BLOCK;
    size_t offset = word - block.start;
    if ((block.size > LARGEST_OBJECT && MIN(offset, block.size - offset) > NEAR_AN_END) ||
        references_log(&block) == LOG_FORGOTTEN)
        return WORD_IS_NO_COUNT;
    Counter *counter = counter_for_change(block.owner.site, offset, change, &is_final);
    if (!counter)
        return is_final ? WORD_IS_NO_COUNT : WORD_MAY_BE_FOLLOWED;
    record_change(&block, counter, change);
    return WORD_IS_FOLLOWED;
}

void references_note_call(Addr address, int amount)
{
    CountChange change = {.old = 1, .amount = amount};
    bool is_final;
    Block block;

    /* A pool's description can have these roles, though nothing is tracked. */
    if (!context_at || !find_block(address, &block))
        return;
    Counter *counter = counter_for_change(block.owner.site, OFFSET_DESCRIBED, &change, &is_final);
    WordState state = ref_log_state(references_log(&block), counter->id);
    change.old = state.is_known && state.value > 0 ? state.value : 1;
    record_change(&block, counter, &change);
}
