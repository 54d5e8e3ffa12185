#include "record/heap/uncounting.h"

#include "record/blocks/allocator.h"
#include "record/heap/heap.h"

static void uncount_block(const Block *block, void *is_leaving)
{
    if (((const bool *)is_leaving)[block->owner.site])
        heap_commit(0, heap_note_death(block, DEATH_CARVED, CONTEXT_UNKNOWN));
}

static void each_foreign_block(BlockVisitor visit, void *data)
{
    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        for (const Block *block = foreign_at_or_below(heap, ~(Addr)0); block;
             block = block->start ? foreign_at_or_below(heap, block->start - 1) : NULL)
            visit(block, data);
    }
}

void heap_uncount(bool (*is_ignored)(ContextId context))
{
    SiteId end = heap_ledger.sites.records.count;
    bool *is_leaving = NEW_ZEROED(bool, end);
    bool any = false;

    for (SiteId id = 1; id < end; id++)
        any |= is_leaving[id] = !site_by_id(id)->ignored && is_ignored(site_by_id(id)->context);
    if (any) {
        allocator_each_block(uncount_block, is_leaving);
        each_foreign_block(uncount_block, is_leaving);
    }
    for (SiteId id = 1; id < end; id++)
        site_by_id(id)->ignored |= is_leaving[id];
    platform_release(is_leaving);
}
