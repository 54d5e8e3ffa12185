#include "profile/timeline.h"

static struct {
    Snapshot *stored;
    UInt count, capacity;
    UInt detailed_frequency, since_detailed;
    Bool keeps_every_usage;
    ULong interval;
} timeline;

Snapshot timeline_present(SnapshotKind kind)
{
    return (Snapshot){.kind = kind, .time = clock_now(), .totals = ledger.live};
}

static Bool detail_is_scarce(void)
{
    ULong detailed = 0;

    for (UInt i = 0; i < timeline.count; i++)
        detailed += timeline.stored[i].kind == SNAPSHOT_DETAILED;
    return detailed * timeline.detailed_frequency <= timeline.count;
}

/* What the graph loses with a snapshot is the gap that it leaves. Detailed ones count for more when
 * there are no more of them than --detailed-freq asks for. */
static UInt least_useful(void)
{
    Bool spare_detail = detail_is_scarce();
    UInt least = 0;
    ULong least_loss = ~0ULL;

    for (UInt i = 1; i + 1 < timeline.count; i++) {
        ULong loss = timeline.stored[i + 1].time - timeline.stored[i - 1].time;

        if (spare_detail && timeline.stored[i].kind == SNAPSHOT_DETAILED)
            loss = 2 * loss + 1;
        if (loss < least_loss) {
            least = i;
            least_loss = loss;
        }
    }
    return least;
}

/* O(capacity^2), but the interval grows with the run, so it happens O(log time) times. */
static void thin_to_half(void)
{
    while (timeline.count > timeline.capacity / 2 + 1) {
        Snapshot *dropped = &timeline.stored[least_useful()];

        VG_(free)(dropped->detail);
        VG_(memmove)(dropped, dropped + 1,
                     (timeline.stored + --timeline.count - dropped) * sizeof *dropped);
    }
    timeline.interval = clock_now() / MAX(timeline.capacity, 1) + 1;
}

void timeline_take_snapshot(void)
{
    Snapshot snapshot =
        timeline_present(timeline.keeps_every_usage ? SNAPSHOT_PLAIN : SNAPSHOT_TOTALS);

    if (++timeline.since_detailed == timeline.detailed_frequency) {
        timeline.since_detailed = 0;
        snapshot.kind = SNAPSHOT_DETAILED;
    }
    if (snapshot.kind != SNAPSHOT_TOTALS)
        snapshot.detail = usage_pack_live();
    if (timeline.count == timeline.capacity)
        thin_to_half();
    timeline.stored[timeline.count++] = snapshot;
    ledger.next_snapshot = snapshot.time + timeline.interval;
}

void timeline_init(UInt most_snapshots, UInt detailed_frequency, Bool keeps_every_usage)
{
    timeline.keeps_every_usage = keeps_every_usage;
    timeline.capacity = most_snapshots - 2; /* Leaves room for the peak and the present. */
    timeline.stored = NEW_ZEROED(Snapshot, timeline.capacity);
    timeline.detailed_frequency = detailed_frequency;
    timeline_take_snapshot();
}

static Bool same_moment(const Snapshot *first, const Snapshot *second)
{
    return first->time == second->time &&
           VG_(memcmp)(&first->totals, &second->totals, sizeof(Totals)) == 0;
}

/* Where one moment comes twice in a row, the kind that says more stays. */
static void append(XArray *snapshots, const Snapshot *snapshot)
{
    Word count = array_size(snapshots);
    Snapshot *last = count ? ARRAY_AT(Snapshot, snapshots, count - 1) : NULL;

    if (!last || !same_moment(last, snapshot))
        VG_(addToXA)(snapshots, snapshot);
    else if (snapshot->kind > last->kind)
        *last = *snapshot;
}

XArray *timeline_snapshots(void)
{
    XArray *snapshots = NEW_ARRAY(Snapshot);
    Snapshot peak = {.kind = SNAPSHOT_PEAK, .time = ledger.peak_time, .totals = ledger.peak};
    Snapshot present = timeline_present(SNAPSHOT_DETAILED);
    UInt i = 0;

    for (Bool reached = False;
         i < timeline.count && timeline.stored[i].time <= peak.time && !reached; i++) {
        reached = same_moment(&timeline.stored[i], &peak);
        append(snapshots, &timeline.stored[i]);
    }
    append(snapshots, &peak);
    for (; i < timeline.count; i++)
        append(snapshots, &timeline.stored[i]);
    append(snapshots, &present);
    return snapshots;
}

XArray *snapshot_usage(const Snapshot *snapshot)
{
    if (snapshot->detail)
        return usage_unpack(snapshot->detail);
    return usage_measure(snapshot->kind == SNAPSHOT_PEAK ? MEASURE_PEAK : MEASURE_LIVE);
}
