/* Snapshots over time, as massif keeps them: at every change at first, and ever further apart as
 * the run goes on, so that any length of run is covered evenly by a bounded number. Beside those,
 * each mark has one, which stays as long as the mark does. */
#pragma once

#include "record/ledger/ledger.h"

typedef struct {
    unsigned most_snapshots, detailed_frequency;
    bool keeps_every_usage; /* So that none is of SNAPSHOT_TOTALS. */
} TimelineOptions;

typedef struct {
    /* Gives the other resources' totals, now or at the ledger's peak. It is for the timeline's
     * owner to set, before the start, and can be NULL. */
    OtherTotals (*read_others)(bool at_peak);

    Ledger *ledger;
    TimelineOptions options;
    Array *stored;            /* Of Snapshot. */
    unsigned count, capacity; /* Of those that are no mark's. */
    unsigned since_detailed;
    ULong interval;
    PackedUsage *peak, *present; /* As last lent. */
} Timeline;

/* Takes the first snapshot, and has the ledger ask for the others. The timeline must not move. */
void timeline_start(Timeline *timeline, Ledger *ledger, TimelineOptions options);

/* The one that has been started on a ledger. */
static inline Timeline *timeline_of(const Ledger *ledger)
{
    return ledger->listener;
}

/* Takes the snapshot of a mark that has begun an epoch. It has only totals, since the mark keeps
 * the amounts. `replaced` is the epoch of a mark that is gone, or 0. */
void timeline_mark(Timeline *timeline, Epoch epoch, Epoch replaced);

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
