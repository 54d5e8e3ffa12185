/* The history is cut into equal windows, and a line's floor is its least value in each. Floors look
 * through the rise and fall of ordinary work. A leak lifts every floor above the one before. A
 * cache that levels off does not, or lifts the last by far less than the others.
 *
 * The first window is left out, since a leak need not begin while the program starts. */
#include "blame/trends.h"

#include "profile/history.h"

enum { WINDOWS = 6, LEAST_SAMPLES = 2 * WINDOWS, LEAST_RISE = 4096 };

typedef struct {
    VgHashNode node; /* Keyed by label. */
    Long bytes[HISTORY_MOST_SAMPLES];
} Series;

static void add_sample(VgHashTable *all, UInt index, Bool starts_series)
{
    XArray *ranks = ranking_of(usage_unpack(history_sample(index)->usage));

    for (Word i = 0; i < array_size(ranks); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        Series *series = VG_(HT_lookup)(all, (UWord)rank->label);

        if (starts_series && rank->bytes >= LEAST_RISE) {
            series = NEW(Series);
            series->node.key = (UWord)rank->label;
            VG_(HT_add_node)(all, series);
        }
        if (series)
            series->bytes[index] = rank->bytes;
    }
    VG_(deleteXA)(ranks);
}

static UInt floor_sample(const Series *series, UInt window)
{
    UInt lowest = window * history_count() / WINDOWS;

    for (UInt i = lowest; i < (window + 1) * history_count() / WINDOWS; i++) {
        if (series->bytes[i] < series->bytes[lowest])
            lowest = i;
    }
    return lowest;
}

static double rate_between(const Series *series, UInt first, UInt last)
{
    ULong elapsed = history_sample(last)->milliseconds - history_sample(first)->milliseconds;

    return (double)(series->bytes[last] - series->bytes[first]) * 1000 / (double)MAX(elapsed, 1);
}

/* 0 unless the rise is steady. */
static double steady_rate(const Series *series)
{
    UInt floors[WINDOWS];
    UInt newest = history_count() - 1;

    for (UInt window = 1; window < WINDOWS; window++) {
        floors[window] = floor_sample(series, window);
        if (window > 1 && series->bytes[floors[window]] <= series->bytes[floors[window - 1]])
            return 0;
    }
    UInt last = floors[WINDOWS - 1];
    double rate = rate_between(series, floors[1], last);
    Bool rose_enough = series->bytes[last] - series->bytes[floors[1]] >= LEAST_RISE;
    Bool still_rising = rate_between(series, floors[WINDOWS - 2], last) >= rate / 4 &&
                        (last == newest || series->bytes[newest] > series->bytes[last]);
    return rose_enough && still_rising ? rate : 0;
}

static Int fastest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Trend *)second)->bytes_per_second,
                     ((const Trend *)first)->bytes_per_second);
}

XArray *trends_find(void)
{
    XArray *trends = NEW_ARRAY(Trend);
    const Series *series;

    if (history_count() < LEAST_SAMPLES)
        return trends;
    UInt newest = history_count() - 1;
    VgHashTable *all = VG_(HT_construct)("series");
    for (UInt index = newest + 1; index-- > 0;)
        add_sample(all, index, index == newest);

    VG_(HT_ResetIter)(all);
    while ((series = VG_(HT_Next)(all))) {
        Trend trend = {(const HChar *)series->node.key, series->bytes[newest], steady_rate(series)};

        if (trend.bytes_per_second > 0)
            VG_(addToXA)(trends, &trend);
    }
    VG_(HT_destruct)(all, VG_(free));
    array_sort(trends, fastest_first);
    return trends;
}
