/* Snapshots over time, as massif keeps them: at every change at first, and ever further apart as
 * the run goes on, so that any length of run is covered evenly by a bounded number. */
#pragma once

#include "profile/ledger.h"
#include "profile/usage.h"

typedef enum { SNAPSHOT_PLAIN, SNAPSHOT_DETAILED, SNAPSHOT_PEAK } SnapshotKind;

typedef struct {
    SnapshotKind kind;
    ULong time;
    Totals totals;
    PackedUsage *detail; /* Of a stored detailed snapshot. The peak and the present have none. */
} Snapshot;

/* Takes the first snapshot. */
void timeline_init(UInt most_snapshots, UInt detailed_frequency);

Snapshot timeline_present(SnapshotKind kind);

/* An XArray of Snapshot, which the caller deletes: those stored, the peak in its place, and the
 * present. They are in time order, and good until the ledger changes. */
XArray *timeline_snapshots(void);

/* For a snapshot that is not plain. */
XArray *snapshot_usage(const Snapshot *snapshot);
