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
static HashTable proven_instructions; /* Those that have incremented a proven count. */

CounterId counters_of_site(SiteId site)
{
    return site < of_site.count ? TABLE_AT(SiteCounters, of_site, site)->first : 0;
}

/* A site with many words that look like counts is taken to be a pool, and has none. */
static bool has_room(SiteCounters *site, bool starts_at_zero)
{
    enum { MOST_ALIKE = 5 };
    unsigned alike = 0;

    for (CounterId id = site->first; id; id = counter_by_id(id)->next)
        alike += counter_by_id(id)->starts_at_zero == starts_at_zero;
    if (alike >= MOST_ALIKE && !starts_at_zero) {
        site->is_pool = true;
        for (CounterId id = site->first; id; id = counter_by_id(id)->next)
            counter_by_id(id)->is_rejected = counter_by_id(id)->offset != OFFSET_DESCRIBED;
    }
    return alike < MOST_ALIKE;
}

static Counter *add_counter(SiteId site, unsigned offset, const CountChange *change)
{
    SiteCounters *counters = TABLE_AT(SiteCounters, of_site, site);
    CounterId id = MAX(all_counters.count, 1);
    Counter *counter = TABLE_REACH(Counter, all_counters, id);

    *counter = (Counter){id, counters->first, site, offset, .starts_at_zero = change->old == 0};
    counters->first = id;
    return counter;
}

Counter *counter_for_change(SiteId site, unsigned offset, const CountChange *change, bool *is_final)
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
        return add_counter(site, offset, change);
    if (change->old > HIGHEST_START || (change->traits & CHANGE_INDEXES))
        return NULL;
    if (change->old == 0 && change->amount != 1) {
        *is_final = false;
        return NULL;
    }
    return has_room(counters, change->old == 0) ? add_counter(site, offset, change) : NULL;
}

static bool has_many_anomalies(const Counter *counter)
{
    enum { BLOCKS_PER_ANOMALY = 8 };

    return counter->offset != OFFSET_DESCRIBED &&
           counter->anomalies * BLOCKS_PER_ANOMALY > counter->blocks;
}

void counter_note_anomaly(Counter *counter)
{
    enum { ENOUGH = 8 };

    if (++counter->anomalies >= ENOUGH && has_many_anomalies(counter))
        counter->is_rejected = true;
}

static bool shares_proven_incrementer(const Counter *counter)
{
    return hash_find(&proven_instructions, counter->incrementer) != NULL;
}

/* A statistic only ever goes up. One that gets high is rejected, as following it is slow. */
static void note_increment(Counter *counter, const WordState *state, const CountChange *change)
{
    enum { HIGHEST_FROM_ZERO = 1000, HIGHEST = 100000 };
    /* A count seldom goes up again from zero. It can after a constructor, but then atomically. */
    bool is_plain_sum = (change->traits & (CHANGE_ADDS | CHANGE_IS_ATOMIC)) == CHANGE_ADDS;
    bool is_restored = counter->is_discounted && counter->is_tested && !counter->starts_at_zero;

    if (change->traits & CHANGE_ADDS)
        counter->incrementer = change->instruction;
    counter->has_been_shared |= change->old > 0;
    if (change->old == 0 && !is_restored &&
        (state->was_incremented || (state->is_known && is_plain_sum)))
        counter_note_anomaly(counter);
    if (change->old > (counter->starts_at_zero ? HIGHEST_FROM_ZERO : HIGHEST) &&
        !counter->latest_decrement && !shares_proven_incrementer(counter))
        counter->is_rejected = counter->offset != OFFSET_DESCRIBED;
}

static void note_decrement(Counter *counter, const CountChange *change, ContextId context)
{
    counter->latest_decrement = context;
    if (change->old + change->amount == 0)
        counter->is_discounted = !(change->traits & ~CHANGE_ADDS);
    counter->is_atomic |= (change->traits & CHANGE_IS_ATOMIC) != 0;
    counter->has_lone_decrement |=
        (change->traits & CHANGE_IS_ATOMIC) || !(change->traits & CHANGE_IS_ONE_OF_MANY);
    counter->is_tested |= (change->traits & (CHANGE_IS_TESTED | CHANGE_IS_ATOMIC)) != 0;
}

void counter_note_change(Counter *counter, const WordState *state, const CountChange *change,
                         ContextId context)
{
    counter->changes++;
    if (!state->is_known) {
        counter->blocks++;
        if (change->old > HIGHEST_START)
            counter_note_anomaly(counter);
    }
    if (change->traits & CHANGE_INDEXES)
        counter->is_rejected = true;
    else if (change->amount > 0)
        note_increment(counter, state, change);
    else
        note_decrement(counter, change, context);
}

bool counter_note_death(Counter *counter, const WordState *state)
{
    enum { DEATHS_CHECKED = 16 };

    if (state->value > 1) {
        counter_note_anomaly(counter);
        return false;
    }
    counter->deaths++;
    counter->deaths_at_zero += state->value == 0;
    counter->countdowns += state->is_counting_down;
    if (counter->deaths < DEATHS_CHECKED && counter->incrementer && counter_is_proven(counter))
        hash_number(&proven_instructions, counter->incrementer, NULL);
    return true;
}

/* Unoptimised, shared_ptr and Rc decrement in one function and test in another. */
static bool is_decremented_in_library(const Counter *counter)
{
    SourceFrame *frame = context_is_root(counter->latest_decrement)
                             ? NULL
                             : *symbols_of_call(context_call(counter->latest_decrement));

    return frame && frame_has_role(frame, ROLE_LIBRARY);
}

bool counter_is_count(const Counter *counter)
{
    /* A loop can bring a length, or its own variable, to zero before the block is freed. */
    bool is_counted_down = counter->countdowns * 2 > counter->deaths && !counter->is_atomic;

    if (counter->offset == OFFSET_DESCRIBED)
        return true;
    if (counter->is_rejected || has_many_anomalies(counter))
        return false;
    if (!counter->latest_decrement)
        return shares_proven_incrementer(counter);
    if (!counter->has_lone_decrement || (counter->countdowns && !counter->has_been_shared))
        return false;
    if (counter->starts_at_zero)
        return counter->has_been_shared && counter->is_tested && !is_counted_down;
    return counter->is_tested ||
           (counter->deaths_at_zero * 2 > counter->deaths && !is_counted_down) ||
           shares_proven_incrementer(counter) || is_decremented_in_library(counter);
}

bool counter_is_proven(const Counter *counter)
{
    return counter->deaths && !counter->starts_at_zero && counter_is_count(counter);
}
