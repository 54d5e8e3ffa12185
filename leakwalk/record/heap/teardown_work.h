/* A teardown can be much of a run's work: asyncio.run ends by cancelling the tasks that are left,
 * and Python allocates for each file that it closes as it shuts down. A history would then show
 * little else. So the one from before is kept, and stands for the run unless the program goes on.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "core/model/history.h"
#include "record/ledger/ledger.h"

/* Takes the heap's history before each sample is added. O(new calls). */
void teardown_work_look_for_cancelling(const History *history);

/* Takes each resource's history as an interpreter begins to shut down. */
void teardown_work_note_shutdown(const History *history);

/* Gives the earlier history, or else the same. O(1) unless a teardown has begun. */
History teardown_work_leave_out(History history, const Ledger *ledger);
