#include "record/track/refs/references.h"

#include "record/heap/heap.h"
#include "record/process/memory.h"
#include "record/track/refs/requesters.h"

#define NOTHING_WATCHED ((Addr)0xDEAD1)

Addr references_watched = NOTHING_WATCHED;

static ColumnId column;
static ContextFinder context_at;
static Table ended_by_counter; /* Of Array *. */

History references_history(const Block *block)
{
    return column_get(column, block);
}

const Array *references_ended(CounterId counter)
{
    return *TABLE_REACH(Array *, ended_by_counter, counter);
}

/* Keeps the first few histories, and later ones that have a new context. True if it has kept this
 * one, which must then never end. */
static bool learn_from(History history, CounterId counter)
{
    enum { ALWAYS_KEPT = 24, MOST_KEPT = 200 };
    bool is_new = false;

    if (!history_is_new_to(history, counter))
        return false;
    Array **ended = TABLE_REACH(Array *, ended_by_counter, counter);
    Array *tallies = history_tallies(history, counter);
    for (size_t i = 0; i < array_size(tallies); i++)
        is_new |= takers_note_release(ARRAY_AT(Tally, tallies, i)->context);
    array_delete(tallies);
    if (history_is_long(history) || array_size(*ended) >= (is_new ? MOST_KEPT : ALWAYS_KEPT))
        return false;
    *ended = *ended ?: NEW_ARRAY(History);
    array_add(*ended, &history);
    return true;
}

bool references_word_is(const Block *block, const Counter *counter, int value)
{
    uint16_t lowest; /* Which every size of count has. */

    return counter->offset < block->size &&
           memory_read(block->start + counter->offset, &lowest, sizeof lowest) &&
           lowest == (uint16_t)value;
}

/* The last release can store a constant, which is no step, or nothing at all. */
static History finish_count(const Block *block, History history, Counter *counter, bool *has_ended)
{
    WordPast past = history_of_word(history, counter->id);

    *has_ended = false;
    if (!past.is_known || counter->is_rejected)
        return history;
    bool lacks_a_fall = past.value == 1;
    if (lacks_a_fall && !counter->has_decided && references_word_is(block, counter, 0))
        past = (WordPast){.is_known = true};
    *has_ended =
        counter_note_end(counter, &past) && (counter->latest_fall || !counter->starts_at_zero);
    if (!*has_ended || !lacks_a_fall)
        return history;
    ContextId freer = context_at(0);
    takers_note_step(freer, counter->id, false);
    return history_add(history, counter->id, freer, -1);
}

static void end_history(const Block *block, History history)
{
    bool is_kept = false;
    bool has_ended;

    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        history = finish_count(block, history, counter_by_id(id), &has_ended);
        is_kept |= has_ended && learn_from(history, id);
    }
    if (!is_kept)
        history_end(history);
}

static void on_death(const Block *block)
{
    History history = references_history(block);

    if (references_watched == block->start)
        references_watched = NOTHING_WATCHED;
    if (history)
        end_history(block, history);
}

/* Its counters are those of its site, which is about to change. */
static void on_resize(const Block *old, size_t size)
{
    (void)size;
    history_end(references_history(old));
    column_set(column, old, HISTORY_EMPTY);
}

/* A few blocks are enough to see which lines store pointers. */
static void watch_if_early(const Block *block, const Counter *counter)
{
    enum { BLOCKS_WATCHED = 16, STEPS_WATCHED = 1000 };

    if (counter->blocks <= BLOCKS_WATCHED && counter->steps <= STEPS_WATCHED &&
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

    takers_note_store(context_at(instruction));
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

/* Gives a history that ends at the value from which the step starts. An interpreter keeps dead
 * objects on a list, and starts their counts again, at a place that we do not see. */
static History catch_up(History history, Counter *counter, WordPast *past, int value)
{
    ContextId context = site_by_id(counter->site)->context;

    if (past->is_known && (past->value || value != 1)) {
        counter_note_jump(counter);
        return history_add(history, counter->id, CONTEXT_UNKNOWN, value - past->value);
    }
    if (past->is_known) {
        History ended = history;

        history = history_without(ended, counter->id);
        counter_note_end(counter, past);
        if (!learn_from(ended, counter->id))
            history_end(ended);
        *past = (WordPast){0};
        context = CONTEXT_ROOT;
    }
    return history_add(history, counter->id, context, value);
}

static void take_step(const Block *block, Counter *counter, const Step *step)
{
    History history = references_history(block);
    WordPast past = history_of_word(history, counter->id);
    ContextId context = context_at(step->instruction);

    if (UNLIKELY(past.value != step->old))
        history = catch_up(history, counter, &past, step->old);
    counter_note_step(counter, &past, step, context);
    takers_note_step(context, counter->id, step->change > 0);
    watch_if_early(block, counter);
    column_set(column, block, history_add(history, counter->id, context, step->change));
}

static bool find_block(Addr address, Block *block)
{
    return any_block_holding(address, block) && !site_is_of_chunks(block->owner.site);
}

WordFate references_note_step(Addr word, const Step *step)
{
    enum { NEAR_AN_END = 256, LARGEST_OBJECT = 2048 };
    bool is_final;
    Block block;

    if (!step->old && !(step->traits & STEP_ADDS))
        return WORD_MAY_BE_FOLLOWED; /* It is being given its first value. */
    if (!find_block(word, &block))
        return WORD_IS_IN_NO_BLOCK;
    size_t offset = word - block.start;
    if ((block.size > LARGEST_OBJECT && MIN(offset, block.size - offset) > NEAR_AN_END) ||
        references_history(&block) == HISTORY_FORGOTTEN)
        return WORD_IS_NO_COUNT;
    Counter *counter = counter_for_step(block.owner.site, offset, step, &is_final);
    if (!counter)
        return is_final ? WORD_IS_NO_COUNT : WORD_MAY_BE_FOLLOWED;
    take_step(&block, counter, step);
    return WORD_IS_FOLLOWED;
}

void references_note_call(Addr address, int change)
{
    Step step = {.old = 1, .change = change};
    bool is_final;
    Block block;

    /* A pool's description can have these roles, though nothing is tracked. */
    if (!context_at || !find_block(address, &block))
        return;
    Counter *counter = counter_for_step(block.owner.site, OFFSET_DESCRIBED, &step, &is_final);
    WordPast past = history_of_word(references_history(&block), counter->id);
    step.old = past.is_known && past.value > 0 ? past.value : 1;
    take_step(&block, counter, &step);
}
