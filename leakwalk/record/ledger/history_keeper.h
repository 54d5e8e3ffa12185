/* Samples a ledger for its history. The caller holds the recorder's lock. */
#pragma once

#include "core/model/history.h"
#include "record/ledger/ledger.h"

/* A zeroed one is ready. */
typedef struct {
    History history;
    ULong interval, due;
    ULong changes_seen;  /* At the latest sample. */
    ULong changes_timed; /* At the latest tick. */
    ULong ticked_at, changed_at;
    PackedUsage *present; /* As last lent. */
} HistoryKeeper;

/* Call often. It takes a sample when one is due. */
void history_tick(HistoryKeeper *keeper, Ledger *ledger);

/* The history, with the present as its last sample if the ledger has changed since the one before.
 * Its usages are lent until the next call of either function. */
History history_to_now(HistoryKeeper *keeper, Ledger *ledger);
