#include "core/blame/trends.h"

#include "core/blame/growth.h"
#include "core/blame/thresholds.h"

typedef struct {
    HashNode node; /* Keyed by label. */
    Series series;
} Line;

/* A list can afford smaller ones than a finding can. */
static Long least_gain(const History *history)
{
    return least_gains[history->resource].steady / 4;
}

/* Only a line that is large at the newest sample gets a series. */
static void add_sample(HashTable *all, const History *history, unsigned index)
{
    Array *usage = usage_unpack(history->samples[index].usage);
    Array *ranks = ranking_of(usage);

    for (size_t i = 0; i < array_size(ranks); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        Line *line = index + 1 == history->count && rank->bytes >= least_gain(history)
                         ? HASH_NODE(Line, *all, (uintptr_t)rank->label)
                         : hash_find(all, (uintptr_t)rank->label);

        if (line)
            line->series.at[index] = rank->bytes;
    }
    array_delete(ranks);
    array_delete(usage);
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

    if (!work_is_steady(history))
        return trends;
    for (unsigned index = history->count; index-- > 0;)
        add_sample(&all, history, index);
    for (unsigned i = 0; i < all.count; i++) {
        const Line *line = HASH_AT(Line, all, i);
        Growth growth = growth_of(&line->series, history, 0);
        Long bytes = line->series.at[history->count - 1];

        if (growth.steady_gain >= least_gain(history) && growth_rate_is_sure(&growth) &&
            bytes > growth.size / 2)
            array_add(trends,
                      &(Trend){(const char *)line->node.key, bytes, growth_per_second(&growth)});
    }
    hash_destroy(&all);
    array_sort(trends, fastest_first);
    return trends;
}
