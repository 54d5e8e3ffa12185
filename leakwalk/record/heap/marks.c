#include "record/heap/marks.h"

#include "record/heap/all_ledgers.h"
#include "record/heap/epochs.h"
#include "record/ledger/timeline.h"

typedef struct {
    Long bytes, blocks;
} Amount;

static Array *marks;               /* Oldest first. */
static Table at_latest[RESOURCES]; /* Of Amount, by site. */

static size_t index_of(const Mark *mark)
{
    return mark - (const Mark *)marks->elements;
}

const Mark *mark_find(const char *name)
{
    for (size_t index = array_size(marks); index-- > 0;) {
        const Mark *mark = ARRAY_AT(Mark, marks, index);

        if (!name || strcmp(mark->name, name) == 0)
            return mark;
    }
    return NULL;
}

static Array *changes_since_latest(Resource resource)
{
    const Sites *sites = &ledger_of(resource)->sites;
    Array *changes = NEW_ARRAY(Share);

    for (SiteId id = 1; id < sites->records.count; id++) {
        const Amount *then = TABLE_REACH(Amount, at_latest[resource], id);

        usage_add(changes, id, (Long)site_at(sites, id)->live_bytes - then->bytes,
                  site_at(sites, id)->live_blocks - then->blocks);
    }
    return changes;
}

static void add_changes(Table *sums, const Array *changes, Long sign)
{
    for (size_t i = 0; i < array_size(changes); i++) {
        const Share *change = ARRAY_AT(Share, changes, i);
        Amount *sum = TABLE_REACH(Amount, *sums, change->context);

        sum->bytes += sign * change->bytes;
        sum->blocks += sign * change->blocks;
    }
}

/* The changes of `count` marks from one on, and `more`, with each site once. */
static Array *summed(Resource resource, const Mark *first, size_t count, const Array *more)
{
    Array *changes = NEW_ARRAY(Share);
    Table sums = {0};

    for (const Mark *mark = first; mark < first + count; mark++)
        add_changes(&sums, mark->changes[resource], 1);
    add_changes(&sums, more, 1);
    for (SiteId id = 1; id < sums.count; id++)
        usage_add(changes, id, TABLE_AT(Amount, sums, id)->bytes,
                  TABLE_AT(Amount, sums, id)->blocks);
    table_destroy(&sums);
    return changes;
}

/* The mark before it takes its changes over. */
static void forget(size_t index)
{
    Mark *mark = ARRAY_AT(Mark, marks, index);

    for (Resource resource = 0; resource < RESOURCES; resource++) {
        if (index > 0) {
            Array *joined = summed(resource, mark - 1, 2, NULL);

            array_delete(mark[-1].changes[resource]);
            mark[-1].changes[resource] = joined;
        }
        array_delete(mark->changes[resource]);
    }
    array_remove(marks, index);
}

bool mark_set(const char *name)
{
    const Mark *same = mark_find(name);
    Mark *latest = array_last(marks);

    if (!same && array_size(marks) == MOST_MARKS)
        return false;
    for (Resource resource = 0; resource < RESOURCES; resource++) {
        Array *changes = changes_since_latest(resource);

        add_changes(&at_latest[resource], changes, 1);
        if (latest)
            latest->changes[resource] = changes;
        else
            array_delete(changes);
    }
    Epoch epoch = epoch_begin();

    timeline_mark(timeline_of(&heap_ledger), epoch, same ? same->epoch : 0);
    if (same)
        forget(index_of(same));
    marks = marks ?: NEW_ARRAY(Mark);
    array_add(marks, &(Mark){text_intern(name), epoch, .moment = clock_moment(heap_ledger.clock)});
    return true;
}

Array *mark_growth_of(const Mark *mark, Resource resource)
{
    Array *recent = changes_since_latest(resource);
    Array *growth = summed(resource, mark, array_size(marks) - index_of(mark), recent);

    for (size_t i = 0; i < array_size(growth); i++) {
        Share *share = ARRAY_AT(Share, growth, i);

        share->context = site_at(&ledger_of(resource)->sites, share->context)->context;
    }
    array_delete(recent);
    return growth;
}

/* `live` is by site, and goes from the mark before this one to this one. The first mark's usage is
 * whole, and any other has only what differs from its base. */
static PackedUsage *usage_at(size_t index, Table *live, const PackedUsage *base)
{
    const Array *changes = index ? ARRAY_AT(Mark, marks, index - 1)->changes[RESOURCE_HEAP] : NULL;
    UsagePacker packer = usage_packer(false);

    add_changes(live, changes, 1);
    for (size_t i = 0; i < (index ? array_size(changes) : live->count); i++) {
        SiteId id = index ? ARRAY_AT(Share, changes, i)->context : i;
        Long bytes = TABLE_AT(Amount, *live, id)->bytes;

        if (index || bytes)
            usage_pack(&packer, (Share){site_by_id(id)->context, .bytes = bytes});
    }
    return usage_packed(&packer, base);
}

void marks_complete_snapshots(Profile *profile)
{
    const Table *latest = &at_latest[RESOURCE_HEAP];
    PackedUsage *usage = NULL;
    Table live = {0};

    for (SiteId id = 1; id < latest->count; id++)
        *TABLE_REACH(Amount, live, id) = *TABLE_AT(Amount, *latest, id);
    for (size_t i = 0; i < array_size(marks); i++)
        add_changes(&live, ARRAY_AT(Mark, marks, i)->changes[RESOURCE_HEAP], -1);
    for (size_t i = 0; i < array_size(marks); i++) {
        usage = usage_at(i, &live, usage);
        profile->own_usages = profile->own_usages ?: NEW_ARRAY(PackedUsage *);
        array_add(profile->own_usages, &usage);
        for (size_t at = 0; at < array_size(profile->snapshots); at++) {
            Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, at);

            if (snapshot->mark == ARRAY_AT(Mark, marks, i)->epoch) {
                snapshot->kind = SNAPSHOT_PLAIN;
                snapshot->usage = usage;
            }
        }
    }
    table_destroy(&live);
}

Array *marks_as_notes(void)
{
    Array *notes = NEW_ARRAY(MarkNote);

    for (size_t i = 0; i < array_size(marks); i++) {
        const Mark *mark = ARRAY_AT(Mark, marks, i);

        array_add(notes, &(MarkNote){mark->name, mark->moment, mark->epoch});
    }
    return notes;
}
