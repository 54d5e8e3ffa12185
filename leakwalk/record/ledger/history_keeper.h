/* Samples a ledger for its history. The caller holds the recorder's lock. */
#pragma once

#include "core/model/history.h"
#include "record/ledger/ledger.h"

/* A zeroed one is ready. */
typedef struct {
    History history;
    ULong interval, due;
    ULong changes_seen;
} HistoryKeeper;

/* Call often. It takes a sample when one is due. */
void history_tick(HistoryKeeper *keeper, Ledger *ledger);
