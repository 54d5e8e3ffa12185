/* asyncio.run ends by cancelling the tasks that are left. That can be more work than it was to make
 * them, and then the heap's history would show nothing else. So the history from before is kept,
 * and stands for the run for as long as little else has happened since.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "core/model/history.h"
#include "record/ledger/ledger.h"

/* Before each sample is added. O(new calls). */
void cancelling_note_history(const History *history);

/* Gives the earlier history, or else the same. O(1) unless tasks have been cancelled. */
History cancelling_leave_out(History history, const Ledger *ledger);
