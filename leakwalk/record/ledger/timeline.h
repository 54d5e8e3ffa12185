/* Snapshots over time, as massif keeps them: at every change at first, and ever further apart as
 * the run goes on, so that any length of run is covered evenly by a bounded number. */
#pragma once

#include "record/ledger/ledger.h"

typedef struct {
    unsigned most_snapshots, detailed_frequency;
    bool keeps_every_usage; /* So that none is of SNAPSHOT_TOTALS. */
} TimelineOptions;

typedef struct {
    Ledger *ledger;
    TimelineOptions options;
    Snapshot *stored;
    unsigned count, capacity, since_detailed;
    ULong interval;
    PackedUsage *peak, *present; /* As last lent. */
} Timeline;

/* Takes the first snapshot, and has the ledger ask for the others. The timeline must not move. */
void timeline_start(Timeline *timeline, Ledger *ledger, TimelineOptions options);

/* No more are taken, so those that are lent stay good. */
void timeline_stop(Timeline *timeline);

/* Each gives an Array of Snapshot, which the caller deletes. Their usages are lent until the ledger
 * changes or one of these is called again. The second has those stored, the peak in its place, and
 * the present. */
Array *timeline_present(Timeline *timeline, bool is_detailed);
Array *timeline_snapshots(Timeline *timeline);

/* Adds the usages of the peak and the present that were last lent to an array of PackedUsage *,
 * whose owner frees them. */
void timeline_give_lent(Timeline *timeline, Array *usages);
