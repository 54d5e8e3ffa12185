/* Snapshots over time, as massif keeps them: at every change at first, and ever further apart as
 * the run goes on, so that any length of run is covered evenly by a bounded number. */
#pragma once

#include "profile/ledger.h"
#include "profile/usage.h"

/* Takes the first snapshot. With `keeps_every_usage`, none is of SNAPSHOT_TOTALS. */
void timeline_init(UInt most_snapshots, UInt detailed_frequency, Bool keeps_every_usage);

Snapshot timeline_present(SnapshotKind kind);

/* An XArray of Snapshot, which the caller deletes: those stored, the peak in its place, and the
 * present. They are in time order, and good until the ledger changes. */
XArray *timeline_snapshots(void);
