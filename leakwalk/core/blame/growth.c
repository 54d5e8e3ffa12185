#include "core/blame/growth.h"

#include "core/blame/thresholds.h"

/* The latest sample with at most so much work, or else the first. */
static unsigned sample_by(const History *history, ULong work)
{
    unsigned index = 0;

    while (index + 1 < history->count && history->samples[index + 1].work <= work)
        index++;
    return index;
}

static Long highest(const Series *series, unsigned first, unsigned last)
{
    Long most = 0;

    for (unsigned i = first; i <= last; i++)
        most = MAX(most, series->at[i]);
    return most;
}

typedef struct {
    unsigned half, end; /* The samples that are judged. */
    ULong sample_bytes;
} Span;

/* A cache that churns wanders up and down, by little of its size. An estimate from N sampled blocks
 * also wanders by the root of N. */
static Long above_noise(Long gain, const Series *series, Span span)
{
    double size = (double)series->at[span.end];
    double errors = (double)gain / CLEAR_SAMPLING_ERRORS;
    double falls = 0;

    for (unsigned i = span.half; i < span.end; i++)
        falls += (double)MAX(series->at[i] - series->at[i + 1], 0);
    bool is_large = (double)gain >= size / CLEAR_PART_OF_SIZE &&
                    errors * errors >= size * (double)span.sample_bytes;

    return gain > 0 && (is_large || (double)gain >= falls * CLEAR_TIMES_FALLS) ? gain : 0;
}

/* A period's floor is its lowest value, which looks through the rise and fall of ordinary work. A
 * leak lifts each floor above the one before. A cache that fills lifts the last by far less. */
static void judge_floors(Growth *growth, const Series *series, const History *history, Span span)
{
    unsigned half = span.half;
    unsigned floors[PERIODS];
    unsigned count = span.end + 1 - half;

    if (count < PERIODS)
        return;
    for (unsigned period = 0; period < PERIODS; period++) {
        unsigned *floor = &floors[period];

        *floor = half + period * count / PERIODS;
        for (unsigned i = *floor; i < half + (period + 1) * count / PERIODS; i++)
            *floor = series->at[i] < series->at[*floor] ? i : *floor;
        if (period && series->at[*floor] <= series->at[floor[-1]])
            return;
    }
    unsigned last = floors[PERIODS - 1];
    Long gain = series->at[last] - series->at[floors[0]];

    if (series->at[last] - series->at[floors[PERIODS - 2]] < gain / (PERIODS - 1) / SLOWING)
        return;
    growth->steady_gain = above_noise(gain, series, span);
    growth->milliseconds =
        history->samples[last].milliseconds - history->samples[floors[0]].milliseconds;
}

static bool has_nearly_all_stacks(const History *history, unsigned sample)
{
    ULong known = history->samples[sample].stacks;

    return history->samples[history->count - 1].stacks <=
           known + known / NEW_STACKS_PART + NEW_STACKS_ANYWAY;
}

static Long settled_gain(const Series *series, const History *history, Span span)
{
    while (!has_nearly_all_stacks(history, span.half))
        span.half++;
    if (span.half + ARRAY_RISES > span.end)
        return 0;
    unsigned middle = sample_by(history, (history->samples[span.half].work + history->work) / 2);
    Long size = series->at[span.end];
    Long gain = size - highest(series, 0, span.half);
    Long late = size - highest(series, 0, middle);

    if (late < gain / LATE_PART_OF_SMALL_GAIN || late > gain - gain / NEARLY)
        return 0;
    return above_noise(gain, series, span);
}

/* Samples do not fall just where the second half and the last quarter begin. */
static Long least_late_gain(Long gain, const History *history, unsigned half, unsigned late)
{
    double share = (double)(history->work - history->samples[late].work) /
                   (double)MAX(history->work - history->samples[half].work, 1);

    return (Long)((double)gain * 2 * MIN(share, 1) / LATE_PART_OF_SMALL_GAIN);
}

Growth growth_of(const Series *series, const History *history, ULong sample_bytes)
{
    if (!history->count)
        return (Growth){0};
    unsigned half = sample_by(history, history->work / 2);
    unsigned late = sample_by(history, history->work - history->work / 4);
    unsigned end = history->count - 1;
    Growth growth = {.size = highest(series, MIN(late + 1, end), end)};
    Long gain = growth.size - highest(series, 0, half);

    while (series->at[end] < growth.size - growth.size / NEARLY)
        end--;
    Span span = {half, end, sample_bytes};

    growth.has_lasted = history->samples[end].work >= history->work - history->work / NEARLY;
    growth.gain = above_noise(gain, series, span);
    growth.settled_gain = settled_gain(series, history, span);
    Long least_late = gain < growth.size / CLEAR_PART_OF_SIZE
                          ? least_late_gain(gain, history, half, late)
                          : gain / NEARLY;

    growth.is_recent = highest(series, 0, late) < growth.size - least_late;
    for (unsigned i = 0; i <= end; i++)
        growth.rises += series->at[i] > (i ? highest(series, 0, i - 1) : 0);
    if (growth.is_recent)
        judge_floors(&growth, series, history, span);
    return growth;
}

const Sample *history_half_way(const History *history)
{
    return &history->samples[sample_by(history, history->work / 2)];
}

Long growth_bound(const Series *series, const History *history)
{
    unsigned half = sample_by(history, history->work / 2);
    Long lowest = series->at[half];
    Long bound = 0;

    for (unsigned i = half; i < history->count; i++) {
        lowest = MIN(lowest, series->at[i]);
        bound = MAX(bound, series->at[i] - lowest);
    }
    return bound;
}

static bool adds_few_stacks(const History *history, ULong since)
{
    return history->count && history->count - sample_by(history, history->work / 2) > PERIODS &&
           has_nearly_all_stacks(history, sample_by(history, since));
}

bool work_is_steady(const History *history)
{
    return adds_few_stacks(history, history->work / 2);
}

bool work_is_settling(const History *history)
{
    return adds_few_stacks(history, history->work - history->work / 4);
}
