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

static double falls_between(const Series *series, unsigned first, unsigned last)
{
    double falls = 0;

    for (unsigned i = first; i < last; i++)
        falls += (double)MAX(series->at[i] - series->at[i + 1], 0);
    return falls;
}

/* A cache that churns wanders up and down, by little of its size. An estimate from N sampled blocks
 * also wanders by the root of N, in steps so few that chance can leave one half with no fall. */
static Long above_noise(Long gain, const Series *series, Span span)
{
    double size = (double)series->at[span.end];
    double errors = (double)gain / CLEAR_SAMPLING_ERRORS;
    double falls = MAX(falls_between(series, span.half, span.end),
                       span.sample_bytes ? falls_between(series, 0, span.half) : 0);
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

/* Whether the work since the sample before met new stacks no faster than steady work does. */
static bool repeats_work(const History *history, unsigned sample)
{
    const Sample *now = &history->samples[sample];
    double share = (double)(now->work - now[-1].work) / (double)MAX(history->work, 1);

    return now->stacks - now[-1].stacks <= now->stacks * share * 2 / NEW_STACKS_PART;
}

/* A start-up and a leak both rise until late in a short run, but only a leak does so in work that
 * has been done before. */
static void judge_rises(Growth *growth, const Series *series, const History *history, Span span)
{
    const Sample *samples = history->samples;
    unsigned eighth = sample_by(history, history->work - history->work / NEARLY);
    unsigned previous = 0;
    unsigned latest = 0;
    Long most = 0;
    Long repeated = 0;
    ULong work_when_full = 0;

    for (unsigned i = 0; i <= span.end; i++) {
        bool repeats = i > span.half && repeats_work(history, i);

        if (repeats && most >= growth->size - growth->gain / NEARLY)
            work_when_full += samples[i].work - samples[i - 1].work;
        if (series->at[i] > most) {
            repeated += repeats ? series->at[i] - most : 0;
            growth->repeated_rises += repeats;
            growth->rises++;
            most = series->at[i];
            previous = latest;
            latest = i;
        }
    }
    if (growth->size - highest(series, 0, eighth) >= repeated / NEARLY)
        growth->repeated_gain = above_noise(repeated, series, span);
    growth->is_of_start_up =
        repeated < growth->gain / NEARLY && work_when_full >= history->work / LEAST_PART_OF_WORK;
    /* Each rise came at some time since the sample before it. */
    growth->may_double = samples[span.end].work - samples[latest].work <=
                         2 * (samples[latest].work - (previous ? samples[previous - 1].work : 0));
}

/* Samples do not fall just where the second half and the last quarter begin. */
static Long least_late_gain(Long gain, const History *history, unsigned half, unsigned late)
{
    double share = (double)(history->work - history->samples[late].work) /
                   (double)MAX(history->work - history->samples[half].work, 1);

    return (Long)((double)gain * 2 * MIN(share, 1) / LATE_PART_OF_SMALL_GAIN);
}

static Long late_size(const Series *series, const History *history, unsigned late)
{
    return highest(series, MIN(late + 1, history->count - 1), history->count - 1);
}

static bool is_recent(const Series *series, const History *history, unsigned half, unsigned late)
{
    Long size = late_size(series, history, late);
    Long gain = size - highest(series, 0, half);
    Long least_late = gain < size / CLEAR_PART_OF_SIZE ? least_late_gain(gain, history, half, late)
                                                       : gain / NEARLY;

    return highest(series, 0, late) < size - least_late;
}

/* Each value becomes the median of three. A collector's garbage makes spikes, of which one early
 * one would hide all later growth. */
static Series without_spikes(const Series *series, const History *history)
{
    Series smooth = *series;

    for (unsigned i = 1; i + 1 < history->count; i++) {
        const Long *at = &series->at[i];

        smooth.at[i] = MAX(MIN(at[-1], at[1]), MIN(MAX(at[-1], at[1]), at[0]));
    }
    return smooth;
}

Growth growth_of(const Series *series, const History *history, ULong sample_bytes)
{
    if (!history->count)
        return (Growth){0};
    unsigned half = sample_by(history, history->work / 2);
    unsigned late = sample_by(history, history->work - history->work / 4);
    unsigned final = sample_by(history, history->work - history->work / LEAST_PART_OF_WORK);
    unsigned end = history->count - 1;
    Growth growth = {.size = late_size(series, history, late)};
    Series smooth = without_spikes(series, history);

    while (series->at[end] < growth.size - growth.size / NEARLY)
        end--;
    Span span = {half, end, sample_bytes};
    Long above_heights = growth.size - highest(series, 0, half);

    growth.has_lasted = history->samples[end].work >= history->work - history->work / NEARLY;
    growth.gain = above_noise(above_heights, series, span);
    growth.late_gain = MAX(growth.size - highest(series, 0, late), 0);
    growth.final_gain = MAX(growth.size - highest(series, 0, final), 0);
    growth.is_recent = is_recent(series, history, half, late);
    judge_rises(&growth, series, history, span);
    if (is_recent(&smooth, history, half, late) && (growth.is_recent || growth.gain))
        judge_floors(&growth, series, history, span);
    /* Samples can meet a queue that rises and falls at ever higher points, but hardly above its old
     * heights. A leak lifts those as it lifts the floors. */
    if (above_heights < growth.steady_gain / 2)
        growth.steady_gain = 0;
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
    if (!history->count || history->count - sample_by(history, history->work / 2) <= PERIODS)
        return false;
    ULong known = history->samples[sample_by(history, since)].stacks;

    return history->samples[history->count - 1].stacks <=
           known + known / NEW_STACKS_PART + NEW_STACKS_ANYWAY;
}

bool work_is_steady(const History *history)
{
    return adds_few_stacks(history, history->work / 2);
}

bool work_is_settling(const History *history)
{
    return adds_few_stacks(history, history->work - history->work / 4);
}

bool *stacks_that_keep_rising(const History *history)
{
    struct {
        Long most;
        unsigned rises;
    } *stacks = NEW_ZEROED(typeof(*stacks), contexts_end());
    bool *keeps_rising = NEW_ZEROED(bool, contexts_end());
    unsigned late = sample_by(history, history->work - history->work / 4);

    for (unsigned sample = 0; sample < history->count; sample++) {
        Array *usage = usage_unpack(history->samples[sample].usage);

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);
            typeof(stacks) stack = &stacks[share->context];

            if (share->bytes > stack->most) {
                stack->most = share->bytes;
                keeps_rising[share->context] = ++stack->rises >= ARRAY_RISES && sample > late;
            }
        }
        array_delete(usage);
    }
    platform_release(stacks);
    return keeps_rising;
}
