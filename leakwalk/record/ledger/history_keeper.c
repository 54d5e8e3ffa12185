#include "record/ledger/history_keeper.h"

#include "record/ledger/usage.h"

static void keep_every_other(History *history)
{
    for (unsigned i = 0; i < HISTORY_MOST_SAMPLES; i++) {
        if (i % 2)
            platform_release(history->samples[i].usage);
        else
            history->samples[i / 2] = history->samples[i];
    }
    history->count /= 2;
}

void history_tick(HistoryKeeper *keeper, Ledger *ledger)
{
    History *history = &keeper->history;
    ULong now = ledger->clock->milliseconds;

    if (now < keeper->due || ledger->changes == keeper->changes_seen)
        return;
    keeper->interval = MAX(keeper->interval, 1);
    if (history->count == HISTORY_MOST_SAMPLES) {
        keep_every_other(history);
        /* A program that wakes once a minute must not have its samples a millisecond apart. */
        keeper->interval =
            MAX(2 * keeper->interval,
                (now - history->samples[history->count / 2].milliseconds) / history->count);
    }
    history->samples[history->count++] = (Sample){now, usage_pack_live(ledger), ledger->changes};
    keeper->changes_seen = ledger->changes;
    keeper->due = now + keeper->interval;
}

History history_to_now(HistoryKeeper *keeper, Ledger *ledger)
{
    History history = keeper->history;

    if (ledger->changes != keeper->changes_seen) {
        platform_release(keeper->present);
        keeper->present = usage_pack_live(ledger);
        history.count = MIN(history.count + 1, HISTORY_MOST_SAMPLES);
        history.samples[history.count - 1] =
            (Sample){ledger->clock->milliseconds, keeper->present, ledger->changes};
    }
    return history;
}
