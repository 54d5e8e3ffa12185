#include "record/ledger/timeline.h"

#include "record/ledger/usage.h"

#define NEVER (~0ULL)

static Snapshot *stored_at(const Timeline *timeline, size_t index)
{
    return ARRAY_AT(Snapshot, timeline->stored, index);
}

static OtherTotals others_of(const Timeline *timeline, bool at_peak)
{
    return timeline->read_others ? timeline->read_others(at_peak) : (OtherTotals){0};
}

static Snapshot snapshot_now(const Timeline *timeline, SnapshotKind kind)
{
    Ledger *ledger = timeline->ledger;

    return (Snapshot){kind, clock_now(ledger->clock), ledger->live,
                      kind == SNAPSHOT_TOTALS ? NULL : usage_pack_live(ledger, false),
                      .others = others_of(timeline, false)};
}

static void drop(Timeline *timeline, size_t index)
{
    platform_release(stored_at(timeline, index)->usage);
    array_remove(timeline->stored, index);
}

static bool detail_is_scarce(const Timeline *timeline)
{
    ULong detailed = 0;

    for (size_t i = 0; i < array_size(timeline->stored); i++)
        detailed += stored_at(timeline, i)->kind == SNAPSHOT_DETAILED;
    return detailed * timeline->options.detailed_frequency <= timeline->count;
}

/* What the graph loses with a snapshot is the gap that it leaves. Detailed ones count for more when
 * there are no more of them than --detailed-freq asks for. */
static size_t least_useful(const Timeline *timeline)
{
    bool spare_detail = detail_is_scarce(timeline);
    size_t least = 0;
    ULong least_loss = ~0ULL;

    for (size_t i = 1; i + 1 < array_size(timeline->stored); i++) {
        const Snapshot *one = stored_at(timeline, i);
        ULong loss = one[1].time - one[-1].time;

        if (spare_detail && one->kind == SNAPSHOT_DETAILED)
            loss = 2 * loss + 1;
        if (loss < least_loss && !one->mark) {
            least = i;
            least_loss = loss;
        }
    }
    return least;
}

/* O(capacity^2), but the interval grows with the run, so it happens O(log time) times. */
static void thin_to_half(Timeline *timeline)
{
    for (; timeline->count > timeline->capacity / 2 + 1; timeline->count--)
        drop(timeline, least_useful(timeline));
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
    Snapshot snapshot = snapshot_now(timeline, kind);

    array_add(timeline->stored, &snapshot);
    timeline->count++;
    timeline->ledger->due_time = clock_now(timeline->ledger->clock) + timeline->interval;
}

void timeline_start(Timeline *timeline, Ledger *ledger, TimelineOptions options)
{
    unsigned capacity = options.most_snapshots - 2; /* Leaves room for the peak and the present. */

    *timeline = (Timeline){timeline->read_others, ledger, options, NEW_ARRAY(Snapshot),
                           .capacity = capacity};
    ledger->on_due = take_snapshot;
    ledger->listener = timeline;
    take_snapshot(timeline);
}

void timeline_mark(Timeline *timeline, Epoch epoch, Epoch replaced)
{
    if (timeline->ledger->due_time == NEVER)
        return;
    for (size_t i = array_size(timeline->stored); replaced && i-- > 0;) {
        if (stored_at(timeline, i)->mark == replaced)
            drop(timeline, i);
    }
    Snapshot snapshot = snapshot_now(timeline, SNAPSHOT_TOTALS);

    snapshot.mark = epoch;
    array_add(timeline->stored, &snapshot);
}

void timeline_stop(Timeline *timeline)
{
    timeline->ledger->due_time = NEVER;
}

void timeline_give_lent(Timeline *timeline, Array *usages)
{
    array_add(usages, &timeline->peak);
    array_add(usages, &timeline->present);
    timeline->peak = timeline->present = NULL;
}

static Snapshot lend_present(Timeline *timeline, SnapshotKind kind)
{
    Snapshot present = snapshot_now(timeline, kind);

    platform_release(timeline->present);
    timeline->present = present.usage;
    return present;
}

static Snapshot lend_peak(Timeline *timeline)
{
    const Ledger *ledger = timeline->ledger;

    platform_release(timeline->peak);
    timeline->peak = usage_pack_peak(ledger, false);
    return (Snapshot){SNAPSHOT_PEAK, ledger->peak_time, ledger->peak, timeline->peak,
                      .others = others_of(timeline, true)};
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

/* Where the heap's one moment comes twice in a row, the kind that says more stays, with the later
 * totals of the other resources. A mark keeps its own. */
static void append(Array *snapshots, const Snapshot *snapshot)
{
    Snapshot *last = array_last(snapshots);

    if (!last || !same_moment(last, snapshot) || last->mark || snapshot->mark) {
        array_add(snapshots, snapshot);
        return;
    }
    OtherTotals others = snapshot->others.are_known ? snapshot->others : last->others;

    if (snapshot->kind > last->kind)
        *last = *snapshot;
    last->others = others;
}

Array *timeline_snapshots(Timeline *timeline)
{
    Array *snapshots = NEW_ARRAY(Snapshot);
    Snapshot peak = lend_peak(timeline);
    Snapshot present = lend_present(timeline, SNAPSHOT_DETAILED);
    const Snapshot *one = timeline->stored->elements;
    const Snapshot *end = one + array_size(timeline->stored);

    for (; one < end && one->time <= peak.time && !same_moment(one, &peak); one++)
        append(snapshots, one);
    append(snapshots, &peak);
    for (; one < end; one++)
        append(snapshots, one);
    append(snapshots, &present);
    return snapshots;
}
