#include "record/heap/marks.h"

#include "record/heap/epochs.h"
#include "record/heap/heap.h"

typedef struct {
    Long bytes, blocks;
} Amount;

static Array *marks;    /* Oldest first. */
static Table at_latest; /* Of Amount, by site. */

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

static Array *changes_since_latest(void)
{
    Array *changes = NEW_ARRAY(Share);

    for (SiteId id = 1; id < heap_ledger.sites.records.count; id++) {
        const Amount *then = TABLE_REACH(Amount, at_latest, id);

        usage_add(changes, id, (Long)site_by_id(id)->live_bytes - then->bytes,
                  site_by_id(id)->live_blocks - then->blocks);
    }
    return changes;
}

static void add_changes(Table *sums, const Array *changes)
{
    for (size_t i = 0; i < array_size(changes); i++) {
        const Share *change = ARRAY_AT(Share, changes, i);
        Amount *sum = TABLE_REACH(Amount, *sums, change->context);

        sum->bytes += change->bytes;
        sum->blocks += change->blocks;
    }
}

/* The changes of `count` marks from one on, and `more`, with each site once. */
static Array *summed(const Mark *first, size_t count, const Array *more)
{
    Array *changes = NEW_ARRAY(Share);
    Table sums = {0};

    for (const Mark *mark = first; mark < first + count; mark++)
        add_changes(&sums, mark->changes);
    add_changes(&sums, more);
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

    if (index > 0) {
        Array *joined = summed(mark - 1, 2, NULL);

        array_delete(mark[-1].changes);
        mark[-1].changes = joined;
    }
    array_delete(mark->changes);
    array_remove(marks, index);
}

bool mark_set(const char *name)
{
    const Mark *same = mark_find(name);
    Mark *latest = array_last(marks);

    if (!same && array_size(marks) == MOST_MARKS)
        return false;
    Array *changes = changes_since_latest();
    add_changes(&at_latest, changes);
    if (latest)
        latest->changes = changes;
    else
        array_delete(changes);
    if (same)
        forget(index_of(same));
    marks = marks ?: NEW_ARRAY(Mark);
    array_add(marks, &(Mark){text_intern(name), epoch_begin(), NULL});
    return true;
}

Array *mark_growth(const Mark *mark)
{
    Array *recent = changes_since_latest();
    Array *growth = summed(mark, array_size(marks) - index_of(mark), recent);

    for (size_t i = 0; i < array_size(growth); i++) {
        Share *share = ARRAY_AT(Share, growth, i);

        share->context = site_by_id(share->context)->context;
    }
    array_delete(recent);
    return growth;
}
