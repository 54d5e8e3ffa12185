#include "profile/history.h"

#include "profile/ledger.h"

static struct {
    Sample samples[HISTORY_MOST_SAMPLES];
    UInt count;
    ULong interval, due;
    ULong changes_seen;
} history = {.interval = 1};

static void keep_every_other(void)
{
    for (UInt i = 0; i < HISTORY_MOST_SAMPLES; i++) {
        if (i % 2)
            VG_(free)(history.samples[i].usage);
        else
            history.samples[i / 2] = history.samples[i];
    }
    history.count /= 2;

    /* A program that wakes once a minute must not have its samples a millisecond apart for ever. */
    history.interval = MAX(2 * history.interval, (profile_clock.milliseconds -
                                                  history.samples[history.count / 2].milliseconds) /
                                                     history.count);
}

void history_tick(void)
{
    if (profile_clock.milliseconds < history.due || ledger.changes == history.changes_seen)
        return;
    if (history.count == HISTORY_MOST_SAMPLES)
        keep_every_other();
    history.samples[history.count++] = (Sample){profile_clock.milliseconds, usage_pack_live()};
    history.changes_seen = ledger.changes;
    history.due = profile_clock.milliseconds + history.interval;
}

UInt history_count(void)
{
    return history.count;
}

const Sample *history_sample(UInt index)
{
    return &history.samples[index];
}
