/* The history is cut into equal windows, and a line's floor is its least value in each. Floors look
 * through the rise and fall of ordinary work. A leak lifts every floor above the one before. A
 * cache that levels off does not, or lifts the last by far less than the others.
 *
 * The first window is left out, since a leak need not begin while the program starts. */
#include "core/blame/trends.h"

enum { WINDOWS = 6, LEAST_SAMPLES = 2 * WINDOWS };

static Long least_rise(const History *history)
{
    return resource_names[history->resource].has_bytes ? 4096 : 8;
}

typedef struct {
    HashNode node; /* Keyed by label. */
    const History *history;
    Long bytes[HISTORY_MOST_SAMPLES];
} Series;

/* Only a line that is large at the newest sample gets a series. */
static void add_sample(HashTable *all, const History *history, unsigned index)
{
    Array *usage = usage_unpack(history->samples[index].usage);
    Array *ranks = ranking_of(usage);

    for (size_t i = 0; i < array_size(ranks); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        Series *series = index + 1 == history->count && rank->bytes >= least_rise(history)
                             ? HASH_NODE(Series, *all, (uintptr_t)rank->label)
                             : hash_find(all, (uintptr_t)rank->label);

        if (series) {
            series->history = history;
            series->bytes[index] = rank->bytes;
        }
    }
    array_delete(ranks);
    array_delete(usage);
}

static unsigned floor_sample(const Series *series, unsigned window)
{
    unsigned lowest = window * series->history->count / WINDOWS;

    for (unsigned i = lowest; i < (window + 1) * series->history->count / WINDOWS; i++) {
        if (series->bytes[i] < series->bytes[lowest])
            lowest = i;
    }
    return lowest;
}

static double rate_between(const Series *series, unsigned first, unsigned last)
{
    const Sample *samples = series->history->samples;
    ULong elapsed = samples[last].milliseconds - samples[first].milliseconds;

    return (double)(series->bytes[last] - series->bytes[first]) * 1000 / (double)MAX(elapsed, 1);
}

/* 0 unless the rise is steady. */
static double steady_rate(const Series *series)
{
    unsigned floors[WINDOWS];
    unsigned newest = series->history->count - 1;

    for (unsigned window = 1; window < WINDOWS; window++) {
        floors[window] = floor_sample(series, window);
        if (window > 1 && series->bytes[floors[window]] <= series->bytes[floors[window - 1]])
            return 0;
    }
    unsigned last = floors[WINDOWS - 1];
    double rate = rate_between(series, floors[1], last);
    bool rose_enough =
        series->bytes[last] - series->bytes[floors[1]] >= least_rise(series->history);
    bool still_rising = rate_between(series, floors[WINDOWS - 2], last) >= rate / 4 &&
                        (last == newest || series->bytes[newest] > series->bytes[last]);
    return rose_enough && still_rising ? rate : 0;
}

static int fastest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Trend *)second)->bytes_per_second,
                     ((const Trend *)first)->bytes_per_second);
}

Array *trends_find(const History *history)
{
    Array *trends = NEW_ARRAY(Trend);
    HashTable all = {0};

    if (history->count < LEAST_SAMPLES)
        return trends;
    for (unsigned index = history->count; index-- > 0;)
        add_sample(&all, history, index);
    for (unsigned i = 0; i < all.count; i++) {
        const Series *series = HASH_AT(Series, all, i);
        Trend trend = {(const char *)series->node.key, series->bytes[history->count - 1],
                       steady_rate(series)};

        if (trend.bytes_per_second > 0)
            array_add(trends, &trend);
    }
    hash_destroy(&all);
    array_sort(trends, fastest_first);
    return trends;
}
