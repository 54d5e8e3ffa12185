/* Keeps the latest samples of a ledger, for its history. The caller holds the recorder's lock. */
#pragma once

#include "core/model/history.h"
#include "record/ledger/ledger.h"

/* A zeroed one is ready. */
typedef struct {
    History history;
    ULong births[HISTORY_MOST_SAMPLES]; /* The ledger's, at each sample. */
    ULong changes_timed;                /* At the latest tick. */
    ULong ticked_at, changed_at;
    PackedUsage *peak, *present; /* As last lent. */
} HistoryKeeper;

/* Call often, so that it knows when the ledger last changed. */
void history_tick(HistoryKeeper *keeper, const Ledger *ledger);

/* Takes a sample. `work` and `stacks` are as a Sample's. */
void history_add(HistoryKeeper *keeper, Ledger *ledger, ULong work, unsigned stacks);

/* The history, with the peak in its place and the present last. Its usages are lent until the next
 * call of this function or the one above. */
History history_to_now(HistoryKeeper *keeper, Ledger *ledger, ULong work, unsigned stacks);
