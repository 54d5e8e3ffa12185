#include "profile/marks.h"

#include "base/text.h"

static XArray *marks; /* Oldest first. */

static Word index_of(const HChar *name)
{
    Word index = array_size(marks) - 1;

    while (name && index >= 0 && VG_(strcmp)(ARRAY_AT(Mark, marks, index)->name, name) != 0)
        index--;
    return index;
}

Bool mark_set(const HChar *name)
{
    Word index = index_of(name);

    if (index >= 0) {
        VG_(deleteXA)(ARRAY_AT(Mark, marks, index)->live);
        VG_(removeIndexXA)(marks, index);
    }
    if (array_size(marks) == MOST_MARKS)
        return False;
    if (!marks)
        marks = NEW_ARRAY(Mark);
    Mark mark = {text_intern(name), usage_measure(MEASURE_LIVE)};
    VG_(addToXA)(marks, &mark);
    return True;
}

const Mark *mark_find(const HChar *name)
{
    Word index = index_of(name);

    return index >= 0 ? ARRAY_AT(Mark, marks, index) : NULL;
}

/* The live usage is in the order of its sites. */
XArray *mark_growth(const Mark *mark)
{
    XArray *growth = NEW_ARRAY(Share);
    Word next = 0;

    for (SiteId id = 1; id < all_sites.count; id++) {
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
