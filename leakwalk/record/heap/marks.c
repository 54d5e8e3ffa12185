#include "record/heap/marks.h"

#include "record/heap/heap.h"
#include "record/ledger/usage.h"

static Array *marks; /* Oldest first. */

static long index_of(const char *name)
{
    long index = (long)array_size(marks) - 1;

    while (name && index >= 0 && strcmp(ARRAY_AT(Mark, marks, index)->name, name) != 0)
        index--;
    return index;
}

bool mark_set(const char *name)
{
    long index = index_of(name);

    if (index >= 0) {
        array_delete(ARRAY_AT(Mark, marks, index)->live);
        array_remove(marks, index);
    }
    if (array_size(marks) == MOST_MARKS)
        return false;
    if (!marks)
        marks = NEW_ARRAY(Mark);
    Mark mark = {text_intern(name), usage_measure(&heap_ledger, MEASURE_LIVE)};
    array_add(marks, &mark);
    return true;
}

const Mark *mark_find(const char *name)
{
    long index = index_of(name);

    return index >= 0 ? ARRAY_AT(Mark, marks, index) : NULL;
}

/* The live usage is in the order of its sites. */
Array *mark_growth(const Mark *mark)
{
    Array *growth = NEW_ARRAY(Share);
    size_t next = 0;

    for (SiteId id = 1; id < heap_ledger.sites.records.count; id++) {
        const Site *site = site_by_id(id);
        Share then = {0};

        if (next < array_size(mark->live) &&
            ARRAY_AT(Share, mark->live, next)->context == site->context)
            then = *ARRAY_AT(Share, mark->live, next++);
        usage_add(growth, site->context, (Long)site->live_bytes - then.bytes,
                  site->live_blocks - then.blocks);
    }
    return growth;
}
