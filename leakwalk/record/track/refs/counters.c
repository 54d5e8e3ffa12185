#include "record/track/refs/counters.h"

#include "core/blame/rules.h"
#include "core/blame/symbols.h"

/* A compiler can fold the first reference that is taken into the count's first value. */
enum { HIGHEST_START = 2 };

typedef struct {
    CounterId first;
    bool is_pool; /* Its blocks are arrays of objects, so no count in one is the block's own. */
} SiteCounters;

Table all_counters;
static Table of_site;
static HashTable proven_instructions; /* A set of those that have raised a proven count. */

CounterId counters_of_site(SiteId site)
{
    return site < of_site.count ? TABLE_AT(SiteCounters, of_site, site)->first : 0;
}

static void reject_site(SiteCounters *site)
{
    site->is_pool = true;
    for (CounterId id = site->first; id; id = counter_by_id(id)->next)
        counter_by_id(id)->is_rejected = counter_by_id(id)->offset != OFFSET_DESCRIBED;
}

static bool has_room(SiteCounters *site, bool starts_at_zero)
{
    enum { MOST_ALIKE = 5 };
    unsigned alike = 0;

    for (CounterId id = site->first; id; id = counter_by_id(id)->next)
        alike += counter_by_id(id)->starts_at_zero == starts_at_zero;
    if (alike >= MOST_ALIKE && !starts_at_zero)
        reject_site(site);
    return alike < MOST_ALIKE;
}

static Counter *add_counter(SiteId site, unsigned offset, const Step *step)
{
    SiteCounters *counters = TABLE_AT(SiteCounters, of_site, site);
    CounterId id = MAX(all_counters.count, 1);
    Counter *counter = TABLE_REACH(Counter, all_counters, id);

    *counter = (Counter){id, counters->first, site, offset, .starts_at_zero = step->old == 0};
    counters->first = id;
    return counter;
}

Counter *counter_for_step(SiteId site, unsigned offset, const Step *step, bool *is_final)
{
    SiteCounters *counters = TABLE_REACH(SiteCounters, of_site, site);

    *is_final = true;
    if (counters->is_pool && offset != OFFSET_DESCRIBED)
        return NULL;
    for (CounterId id = counters->first; id; id = counter_by_id(id)->next) {
        Counter *counter = counter_by_id(id);

        if (counter->offset == offset)
            return counter->is_rejected ? NULL : counter;
    }
    if (offset == OFFSET_DESCRIBED)
        return add_counter(site, offset, step);
    if (step->old > HIGHEST_START || (step->traits & STEP_INDEXES))
        return NULL;
    if (step->old == 0 && step->change != 1) {
        *is_final = false;
        return NULL;
    }
    return has_room(counters, step->old == 0) ? add_counter(site, offset, step) : NULL;
}

static bool has_objections(const Counter *counter)
{
    enum { BLOCKS_FOR_ONE = 8 };

    return counter->offset != OFFSET_DESCRIBED &&
           counter->objections * BLOCKS_FOR_ONE > counter->blocks;
}

static void object(Counter *counter)
{
    enum { ENOUGH = 8 };

    if (++counter->objections >= ENOUGH && has_objections(counter))
        counter->is_rejected = true;
}

static bool rises_as_a_count_does(const Counter *counter)
{
    return hash_find(&proven_instructions, counter->rising_instruction) != NULL;
}

/* A tally only ever rises, and nothing else would stop us following a hot one. */
static void note_rise(Counter *counter, const WordPast *past, const Step *step)
{
    enum { HIGHEST_FROM_ZERO = 1000, HIGHEST = 100000 };
    /* A count can rise again after its constructor has let go, but it does so atomically. */
    bool is_plain_sum = (step->traits & (STEP_ADDS | STEP_IS_ATOMIC)) == STEP_ADDS;

    if (step->traits & STEP_ADDS)
        counter->rising_instruction = step->instruction;
    counter->has_been_shared |= step->old > 0;
    if (step->old == 0 && (past->has_risen || (past->is_known && is_plain_sum)))
        object(counter);
    if (step->old > (counter->starts_at_zero ? HIGHEST_FROM_ZERO : HIGHEST) &&
        !counter->latest_fall && !rises_as_a_count_does(counter))
        counter->is_rejected = counter->offset != OFFSET_DESCRIBED;
}

static void note_fall(Counter *counter, const Step *step, ContextId context)
{
    counter->latest_fall = context;
    counter->is_atomic |= (step->traits & STEP_IS_ATOMIC) != 0;
    counter->has_fallen_alone |=
        (step->traits & STEP_IS_ATOMIC) || !(step->traits & STEP_HAS_COMPANY);
    counter->has_decided |= (step->traits & (STEP_IS_TESTED | STEP_IS_ATOMIC)) != 0;
}

void counter_note_step(Counter *counter, const WordPast *past, const Step *step, ContextId context)
{
    counter->steps++;
    if (!past->is_known) {
        counter->blocks++;
        if (step->old > HIGHEST_START)
            object(counter);
    }
    if (step->traits & STEP_INDEXES)
        counter->is_rejected = true;
    else if (step->change > 0)
        note_rise(counter, past, step);
    else
        note_fall(counter, step, context);
}

void counter_note_jump(Counter *counter)
{
    object(counter);
}

bool counter_note_end(Counter *counter, const WordPast *past)
{
    bool is_new;

    if (past->value > 1) {
        object(counter);
        return false;
    }
    counter->endings++;
    counter->endings_at_zero += past->value == 0;
    counter->drains += past->is_draining;

    if (counter->endings < 16 && counter->rising_instruction && counter_is_proven(counter))
        hash_number(&proven_instructions, counter->rising_instruction, &is_new);
    return true;
}

/* Built for debugging, shared_ptr and Rc step in one function and test in another. */
static bool falls_in_a_library(const Counter *counter)
{
    SourceFrame *frame = context_is_root(counter->latest_fall)
                             ? NULL
                             : *symbols_of_call(context_call(counter->latest_fall));

    return frame && frame_has_role(frame, ROLE_LIBRARY);
}

bool counter_is_count(const Counter *counter)
{
    /* A loop can bring a length, or its own variable, to zero before the block is freed. */
    bool is_drained = counter->drains * 2 > counter->endings && !counter->is_atomic;

    if (counter->offset == OFFSET_DESCRIBED)
        return true;
    if (counter->is_rejected || has_objections(counter))
        return false;
    if (!counter->latest_fall)
        return rises_as_a_count_does(counter);
    if (!counter->has_fallen_alone || (counter->drains && !counter->has_been_shared))
        return false;
    if (counter->starts_at_zero)
        return counter->has_been_shared && counter->has_decided && !is_drained;
    return counter->has_decided ||
           (counter->endings_at_zero * 2 > counter->endings && !is_drained) ||
           rises_as_a_count_does(counter) || falls_in_a_library(counter);
}

bool counter_is_proven(const Counter *counter)
{
    return counter->endings && !counter->starts_at_zero && counter_is_count(counter);
}
