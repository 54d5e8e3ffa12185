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

/* A program can change its heap and then sleep for hours, so a change is put at the tick before it,
 * and not at the one that notices it. */
static void time_changes(HistoryKeeper *keeper, const Ledger *ledger)
{
    if (ledger->changes != keeper->changes_timed)
        keeper->changed_at = keeper->ticked_at;
    keeper->changes_timed = ledger->changes;
    keeper->ticked_at = ledger->clock->milliseconds;
}

static Sample sample_now(const HistoryKeeper *keeper, Ledger *ledger)
{
    return (Sample){keeper->changed_at, usage_pack_live(ledger), ledger->changes};
}

void history_tick(HistoryKeeper *keeper, Ledger *ledger)
{
    History *history = &keeper->history;
    ULong now = ledger->clock->milliseconds;

    time_changes(keeper, ledger);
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
    history->samples[history->count++] = sample_now(keeper, ledger);
    keeper->changes_seen = ledger->changes;
    keeper->due = now + keeper->interval;
}

History history_to_now(HistoryKeeper *keeper, Ledger *ledger)
{
    History history = keeper->history;

    time_changes(keeper, ledger);
    if (ledger->changes != keeper->changes_seen) {
        history.count = MIN(history.count + 1, HISTORY_MOST_SAMPLES);
        history.samples[history.count - 1] = sample_now(keeper, ledger);
        platform_release(keeper->present);
        keeper->present = history.samples[history.count - 1].usage;
    }
    return history;
}
