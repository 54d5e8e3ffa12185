#include "record/ledger/history_keeper.h"

#include "record/ledger/usage.h"

enum { MOST_KEPT = HISTORY_MOST_SAMPLES - 2 }; /* Leaves room for the peak and the present. */

/* A program can change its heap and then sleep for hours, so a change is put at the tick before it,
 * and not at the one that notices it. */
void history_tick(HistoryKeeper *keeper, const Ledger *ledger)
{
    if (ledger->changes != keeper->changes_timed)
        keeper->changed_at = keeper->ticked_at;
    keeper->changes_timed = ledger->changes;
    keeper->ticked_at = ledger->clock->milliseconds;
}

static Sample sample_now(HistoryKeeper *keeper, Ledger *ledger, ULong work, unsigned stacks)
{
    history_tick(keeper, ledger);
    return (Sample){keeper->changed_at, usage_pack_live(ledger, true), ledger->changes, work,
                    stacks};
}

void history_add(HistoryKeeper *keeper, Ledger *ledger, ULong work, unsigned stacks)
{
    History *history = &keeper->history;

    if (history->count == MOST_KEPT) {
        platform_release(history->samples[0].usage);
        history->count--;
        memmove(history->samples, history->samples + 1, history->count * sizeof(Sample));
        memmove(keeper->births, keeper->births + 1, history->count * sizeof(ULong));
    }
    keeper->births[history->count] = ledger->births;
    history->samples[history->count++] = sample_now(keeper, ledger, work, stacks);
}

/* What is made and freed between two samples shows only here. The peak has no time of its own, and
 * takes that of the sample before it. */
static void insert_peak(History *history, HistoryKeeper *keeper, const Ledger *ledger)
{
    unsigned after = keeper->history.count;

    while (after && keeper->births[after - 1] >= ledger->births_at_peak)
        after--;
    if (!after || ledger->peak.heap <= ledger->live.heap)
        return;
    Sample *peak = &history->samples[after];

    memmove(peak + 1, peak, (history->count++ - after) * sizeof *peak);
    *peak = peak[-1];
    peak->work = MIN(peak->work + ledger->births_at_peak - keeper->births[after - 1], peak[1].work);
    peak->stacks += (peak[1].stacks - peak->stacks) * (peak->work - peak[-1].work) /
                    MAX(peak[1].work - peak[-1].work, 1);
    platform_release(keeper->peak);
    peak->usage = keeper->peak = usage_pack_peak(ledger, true);
}

History history_to_now(HistoryKeeper *keeper, Ledger *ledger, ULong work, unsigned stacks)
{
    History history = keeper->history;

    if (!ledger->changes)
        return (History){.work = work};
    history.work = work;
    history.samples[history.count] = sample_now(keeper, ledger, work, stacks);
    platform_release(keeper->present);
    keeper->present = history.samples[history.count++].usage;
    insert_peak(&history, keeper, ledger);
    return history;
}
