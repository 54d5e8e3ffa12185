#include "record/heap/mappings.h"

#include "record/heap/heap.h"

static AddressMap mappings = {.record_size = sizeof(Mapping)};
static bool counted_as_heap;

void mappings_init(bool as_heap)
{
    counted_as_heap = as_heap;
}

const Mapping *mapping_from(Addr address)
{
    return range_from(&mappings, address);
}

const Mapping *mapping_at(Addr address)
{
    const Mapping *mapping = mapping_from(address);

    return mapping && mapping->range.first <= address ? mapping : NULL;
}

/* As in massif, each page is a block. */
static size_t count_pages(const Mapping *mapping, Addr first, Addr last, bool adding)
{
    size_t moved = 0;

    if (!counted_as_heap)
        return 0;
    /* Each has the mapping's start, so that all the pages of a brief mapping are temporary. */
    Block page = {mapping->range.first, process_page_bytes(),
                  .owner = {site_for(mapping->context, 0), mapping->thread}};
    for (size_t pages = (last - first) / page.size + 1; pages > 0; pages--)
        moved += adding ? heap_note_birth(&page)
                        : heap_note_death(&page, DEATH_RESIZED, CONTEXT_UNKNOWN);
    return moved;
}

static void uncount_pages(const void *mapping, Addr first, Addr last, void *removed)
{
    *(size_t *)removed += count_pages(mapping, first, last, false);
}

void mappings_add(Addr start, size_t length, ContextId context, bool is_data)
{
    Mapping mapping = {{.first = start}, context, running_thread_record, is_data};
    Addr last = start + length - 1;
    size_t removed = 0;

    if (length) {
        range_remove(&mappings, start, last, uncount_pages, &removed);
        range_add(&mappings, start, last, &mapping);
        heap_commit(count_pages(&mapping, start, last, true), removed);
    }
}

void mappings_remove(Addr start, size_t length)
{
    size_t removed = 0;

    if (length)
        range_remove(&mappings, start, start + length - 1, uncount_pages, &removed);
    heap_commit(0, removed);
}

Array *mappings_unexplained(void)
{
    Array *usage = NEW_ARRAY(Share);

    for (const Mapping *mapping = mapping_from(0); mapping;) {
        Addr first = mapping->range.first;
        Addr last = range_last(&mapping->range);

        if (mapping->is_data && !foreign_is_own_memory(first, &(Addr){0}))
            usage_add(usage, mapping->context, (Long)(last - first) + 1, 1);
        mapping = last + 1 ? mapping_from(last + 1) : NULL;
    }
    return usage;
}
