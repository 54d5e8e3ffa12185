#include "record/ledger/timeline.h"

#include "record/ledger/usage.h"

static Snapshot snapshot_now(Ledger *ledger, SnapshotKind kind)
{
    return (Snapshot){kind, clock_now(ledger->clock), ledger->live,
                      kind == SNAPSHOT_TOTALS ? NULL : usage_pack_live(ledger, false)};
}

static bool detail_is_scarce(const Timeline *timeline)
{
    ULong detailed = 0;

    for (unsigned i = 0; i < timeline->count; i++)
        detailed += timeline->stored[i].kind == SNAPSHOT_DETAILED;
    return detailed * timeline->options.detailed_frequency <= timeline->count;
}

/* What the graph loses with a snapshot is the gap that it leaves. Detailed ones count for more when
 * there are no more of them than --detailed-freq asks for. */
static unsigned least_useful(const Timeline *timeline)
{
    bool spare_detail = detail_is_scarce(timeline);
    unsigned least = 0;
    ULong least_loss = ~0ULL;

    for (unsigned i = 1; i + 1 < timeline->count; i++) {
        ULong loss = timeline->stored[i + 1].time - timeline->stored[i - 1].time;

        if (spare_detail && timeline->stored[i].kind == SNAPSHOT_DETAILED)
            loss = 2 * loss + 1;
        if (loss < least_loss) {
            least = i;
            least_loss = loss;
        }
    }
    return least;
}

/* O(capacity^2), but the interval grows with the run, so it happens O(log time) times. */
static void thin_to_half(Timeline *timeline)
{
    while (timeline->count > timeline->capacity / 2 + 1) {
        Snapshot *dropped = &timeline->stored[least_useful(timeline)];

        platform_release(dropped->usage);
        memmove(dropped, dropped + 1,
                (timeline->stored + --timeline->count - dropped) * sizeof *dropped);
    }
    timeline->interval = clock_now(timeline->ledger->clock) / MAX(timeline->capacity, 1) + 1;
}

static void take_snapshot(void *listener)
{
    Timeline *timeline = listener;
    SnapshotKind kind = timeline->options.keeps_every_usage ? SNAPSHOT_PLAIN : SNAPSHOT_TOTALS;

    if (++timeline->since_detailed == timeline->options.detailed_frequency) {
        timeline->since_detailed = 0;
        kind = SNAPSHOT_DETAILED;
    }
    if (timeline->count == timeline->capacity)
        thin_to_half(timeline);
    timeline->stored[timeline->count++] = snapshot_now(timeline->ledger, kind);
    timeline->ledger->due_time = clock_now(timeline->ledger->clock) + timeline->interval;
}

void timeline_start(Timeline *timeline, Ledger *ledger, TimelineOptions options)
{
    unsigned capacity = options.most_snapshots - 2; /* Leaves room for the peak and the present. */

    *timeline = (Timeline){ledger, options, NEW_ZEROED(Snapshot, capacity), .capacity = capacity};
    ledger->on_due = take_snapshot;
    ledger->listener = timeline;
    take_snapshot(timeline);
}

void timeline_stop(Timeline *timeline)
{
    timeline->ledger->due_time = ~0ULL;
}

void timeline_give_lent(Timeline *timeline, Array *usages)
{
    array_add(usages, &timeline->peak);
    array_add(usages, &timeline->present);
    timeline->peak = timeline->present = NULL;
}

static Snapshot lend_present(Timeline *timeline, SnapshotKind kind)
{
    Snapshot present = snapshot_now(timeline->ledger, kind);

    platform_release(timeline->present);
    timeline->present = present.usage;
    return present;
}

static Snapshot lend_peak(Timeline *timeline)
{
    const Ledger *ledger = timeline->ledger;

    platform_release(timeline->peak);
    timeline->peak = usage_pack_peak(ledger, false);
    return (Snapshot){SNAPSHOT_PEAK, ledger->peak_time, ledger->peak, timeline->peak};
}

Array *timeline_present(Timeline *timeline, bool is_detailed)
{
    Array *snapshots = NEW_ARRAY(Snapshot);
    Snapshot present = lend_present(timeline, is_detailed ? SNAPSHOT_DETAILED : SNAPSHOT_TOTALS);

    array_add(snapshots, &present);
    return snapshots;
}

static bool same_moment(const Snapshot *first, const Snapshot *second)
{
    return first->time == second->time &&
           memcmp(&first->totals, &second->totals, sizeof(Totals)) == 0;
}

/* Where one moment comes twice in a row, the kind that says more stays. */
static void append(Array *snapshots, const Snapshot *snapshot)
{
    Snapshot *last = array_last(snapshots);

    if (!last || !same_moment(last, snapshot))
        array_add(snapshots, snapshot);
    else if (snapshot->kind > last->kind)
        *last = *snapshot;
}

Array *timeline_snapshots(Timeline *timeline)
{
    Array *snapshots = NEW_ARRAY(Snapshot);
    Snapshot peak = lend_peak(timeline);
    Snapshot present = lend_present(timeline, SNAPSHOT_DETAILED);
    unsigned i = 0;

    for (bool reached = false;
         i < timeline->count && timeline->stored[i].time <= peak.time && !reached; i++) {
        reached = same_moment(&timeline->stored[i], &peak);
        append(snapshots, &timeline->stored[i]);
    }
    append(snapshots, &peak);
    for (; i < timeline->count; i++)
        append(snapshots, &timeline->stored[i]);
    append(snapshots, &present);
    return snapshots;
}
