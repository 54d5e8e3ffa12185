#include "record/scan/pinned.h"

#include "record/heap/heap.h"

/* A smaller gap is a header, or rounding. */
enum { LEAST_GAP = 128 };

typedef struct {
    AllocatorMemory memory;
    Addr end_before; /* Of the block before, or 0. */
    Table by_site;   /* Of Share. */
} Gaps;

static size_t pinned_in(const AllocatorMemory *memory, Addr start, Addr end)
{
    Addr first_page = ROUND_UP(start, process_page_bytes());
    Addr last_page = ROUND_DOWN(end, process_page_bytes());

    if (memory->shrinks_from_top || first_page >= last_page)
        return memory->resident_in(start, end);
    return memory->resident_in(start, first_page) + memory->resident_in(last_page, end);
}

static void charge_gap(const Block *block, BlockTraits traits, void *data)
{
    Gaps *gaps = data;
    Addr start = gaps->end_before;

    (void)traits;
    gaps->end_before = block->start + block->size + block->padding;
    /* An allocator with classes of size rounds a block up by as much as a quarter. */
    if (!start || block->start < start + LEAST_GAP + block->size / 4)
        return;
    size_t bytes = pinned_in(&gaps->memory, start, block->start);
    Share *sum = TABLE_REACH(Share, gaps->by_site, block->owner.site);
    sum->bytes += (Long)bytes;
    sum->blocks += bytes > 0;
}

Table pinned_by_site(AllocatorMemory memory, Process *process)
{
    Gaps gaps = {.memory = memory};

    process->each_block(process, NULL, charge_gap, &gaps);
    return gaps.by_site;
}

Array *pinned_usage(AllocatorMemory memory, Process *process)
{
    Table by_site = pinned_by_site(memory, process);
    Array *usage = NEW_ARRAY(Share);

    for (SiteId id = 1; id < by_site.count; id++) {
        const Share *sum = TABLE_AT(Share, by_site, id);

        if (!site_by_id(id)->ignored)
            usage_add(usage, site_by_id(id)->context, sum->bytes, sum->blocks);
    }
    table_destroy(&by_site);
    return usage;
}
