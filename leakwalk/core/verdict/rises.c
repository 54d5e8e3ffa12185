#include "core/verdict/rises.h"

#include "core/blame/ranking.h"

typedef Long Series[HISTORY_MOST_SAMPLES];

static ULong work_until(const Profile *profile, ULong milliseconds)
{
    ULong work = 0;

    for (const History *history = profile->histories; history < profile->histories + RESOURCES;
         history++) {
        unsigned count = history->count;

        while (count && history->samples[count - 1].milliseconds > milliseconds)
            count--;
        work += count ? history->samples[count - 1].changes : 0;
    }
    return work;
}

ULong profile_work(const Profile *profile)
{
    return work_until(profile, ~0ULL);
}

/* The index of the rise for a context's line, or `count` if there is none. `rise_of` caches that by
 * context, plus 1. */
static unsigned index_of(ContextId context, const Rise *rises, unsigned count, uint8_t *rise_of)
{
    if (!rise_of[context]) {
        const char *line = ranking_label(context);
        unsigned index = 0;

        while (index < count && rises[index].line != line)
            index++;
        rise_of[context] = index + 1;
    }
    return rise_of[context] - 1;
}

static Series *series_of(const Rise *rises, unsigned count, const History *history)
{
    Series *series = NEW_ZEROED(Series, count + 1);
    uint8_t *rise_of = NEW_ZEROED(uint8_t, contexts_end());

    for (unsigned sample = 0; sample < history->count; sample++) {
        Array *usage = usage_unpack(history->samples[sample].usage);

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);

            series[index_of(share->context, rises, count, rise_of)][sample] += share->bytes;
        }
        array_delete(usage);
    }
    platform_release(rise_of);
    return series;
}

/* The work done up to a sample. Several samples can share a millisecond, so the changes in the
 * later ones are taken off. */
static ULong work_at(const Profile *profile, const History *history, unsigned index)
{
    const Sample *sample = &history->samples[index];
    const Sample *latest = sample;

    while (latest + 1 < history->samples + history->count &&
           latest[1].milliseconds <= sample->milliseconds)
        latest++;
    return work_until(profile, sample->milliseconds) - (latest->changes - sample->changes);
}

static bool is_long_after(ULong later, ULong earlier)
{
    enum { LEAST_MS = 5000 };

    return later >= MAX(3 * earlier, earlier + LEAST_MS);
}

bool profile_is_long_after(const Profile *profile, ULong milliseconds)
{
    const ProcessReading *present = array_last(profile->readings);

    return present && is_long_after(present->moment.milliseconds, milliseconds);
}

static void judge(Rise *rise, const Series series, const Profile *profile, const History *history)
{
    unsigned first = 0;
    unsigned last = 0;
    Long most = 0;

    for (unsigned i = 0; i < history->count; i++) {
        rise->steps += series[i] > most;
        most = MAX(most, series[i]);
        if (series[i] >= rise->size - rise->size / 10) {
            first = rise->was_near_size ? first : i;
            last = i;
            rise->was_near_size = true;
        }
    }
    if (!rise->was_near_size)
        return;
    bool stays = last + 1 == history->count;
    ULong work = profile_work(profile);
    ULong work_by_last = stays ? work : work_at(profile, history, last);
    ULong reached = history->samples[first].milliseconds;
    bool has_lasted = stays ? profile_is_long_after(profile, reached)
                            : is_long_after(history->samples[last].milliseconds, reached);

    rise->has_levelled_off =
        has_lasted || work_by_last - work_at(profile, history, first) > work / 3;
    rise->was_freed_soon = work - work_by_last > work / 3;
}

void rises_measure(Rise *rises, unsigned count, const Profile *profile, Resource resource)
{
    const History *history = &profile->histories[resource];

    if (!count)
        return;
    CHECK(count < UINT8_MAX);
    Series *series = series_of(rises, count, history);
    for (unsigned i = 0; i < count; i++)
        judge(&rises[i], series[i], profile, history);
    platform_release(series);
}
