#include "profile/mappings.h"

#include "base/sets.h"
#include "heap/foreign.h"
#include "profile/ledger.h"

static OSet *mappings;
static Bool counted_as_heap;

void mappings_init(Bool as_heap)
{
    mappings = NEW_SET(Mapping, last);
    counted_as_heap = as_heap;
}

const Mapping *mapping_from(Addr address)
{
    return set_first_from(mappings, address);
}

/* As in massif, each page is a block. */
static SizeT count_pages(const Mapping *mapping, Addr start, Addr last, Bool adding)
{
    SizeT moved = 0;

    if (!counted_as_heap)
        return 0;
    Block page = {.size = VKI_PAGE_SIZE, .owner = {site_for(mapping->context, 0), mapping->thread}};
    page.start = mapping->start; /* So that all the pages of a brief mapping are temporary. */
    for (SizeT pages = (last - start) / VKI_PAGE_SIZE + 1; pages > 0; pages--)
        moved += adding ? ledger_add(&page) : ledger_remove(&page);
    return moved;
}

static void insert(Mapping mapping)
{
    Mapping *node = set_new_node(mappings, sizeof *node);

    *node = mapping;
    VG_(OSetGen_Insert)(mappings, node);
}

static SizeT cut_out(Addr start, Addr last)
{
    const Mapping *found;
    SizeT removed = 0;

    while ((found = mapping_from(start)) && found->start <= last) {
        Mapping old = *found;

        set_delete(mappings, old.last);
        removed += count_pages(&old, MAX(old.start, start), MIN(old.last, last), False);
        if (old.start < start)
            insert((Mapping){start - 1, old.start, old.context, old.thread, old.is_data});
        if (old.last > last)
            insert((Mapping){old.last, last + 1, old.context, old.thread, old.is_data});
    }
    return removed;
}

void mappings_add(Addr start, SizeT length, ContextId context, Bool is_data)
{
    Mapping mapping = {start + length - 1, start, context, running_thread_record, is_data};

    if (length) {
        SizeT removed = cut_out(start, mapping.last);

        insert(mapping);
        ledger_commit(count_pages(&mapping, start, mapping.last, True), removed);
    }
}

void mappings_remove(Addr start, SizeT length)
{
    if (length)
        ledger_commit(0, cut_out(start, start + length - 1));
}

XArray *mappings_unexplained(void)
{
    XArray *usage = NEW_ARRAY(Share);
    Addr last;

    for (const Mapping *mapping = mapping_from(0); mapping; mapping = VG_(OSetGen_Next)(mappings)) {
        if (mapping->is_data && !foreign_is_own_memory(mapping->start, &last))
            usage_add(usage, mapping->context, (Long)(mapping->last - mapping->start) + 1, 1);
    }
    return usage;
}
