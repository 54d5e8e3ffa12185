/* How an amount has grown in the second half of a run's work. The first half is left out, since the
 * program is starting and its caches are filling. The clock plays no part, but for the rate. */
#pragma once

#include "core/model/history.h"

/* An amount at each sample of a history. */
typedef struct {
    Long at[HISTORY_MOST_SAMPLES];
} Series;

typedef struct {
    Long size; /* The most that it had in the last quarter. What comes after that is a teardown. */

    /* These three are 0 unless they stand out from its ups and downs. */
    Long gain;        /* Above the most that it had in the first half. */
    Long steady_gain; /* Of its lowest value, if that rose in every period and has not slowed. */
    /* The part of the gain that came while the work met few new stacks, if that went on into the
     * last eighth. After a long start-up, that may be a small part of the work. */
    Long repeated_gain;

    Long late_gain;  /* Above the most that it had before the last quarter. */
    Long final_gain; /* The same for the last moments, in which a start-up is seldom still busy. */
    bool is_recent;  /* It did not come near to its size before the last quarter. */
    bool has_lasted; /* It was still near to its size in the last eighth. */
    bool is_of_start_up;     /* It grew only with new stacks, and then not as the work repeated. */
    bool may_double;         /* It has been level no longer than an array that doubles would be. */
    unsigned rises;          /* The samples at which it was larger than ever before. */
    unsigned repeated_rises; /* Those that make up the repeated gain. */
    ULong milliseconds;      /* That the steady gain took. */
} Growth;

/* `sample_bytes` is as a Run's, or 0 for amounts that are exact. */
Growth growth_of(const Series *series, const History *history, ULong sample_bytes);

static inline double growth_per_second(const Growth *growth)
{
    return (double)growth->steady_gain * 1000 / (double)MAX(growth->milliseconds, 1);
}

/* A rate over less time says more of the machine than of the program. */
static inline bool growth_rate_is_sure(const Growth *growth)
{
    enum { LEAST_MS = 300 };

    return growth->milliseconds >= LEAST_MS;
}

/* The sample that the second half starts from. There must be one. */
const Sample *history_half_way(const History *history);

/* No sum that this series is part of owes more of its gain to it. */
Long growth_bound(const Series *series, const History *history);

/* Whether the second half only repeats what the program has done before, with few new stacks. */
bool work_is_steady(const History *history);

/* The same for the last quarter. It is so for a while before the above is. */
bool work_is_settling(const History *history);

/* A bool for each context: whether it has risen several times, and in the last quarter of the work.
 * Free it with platform_release. */
bool *stacks_that_keep_rising(const History *history);
