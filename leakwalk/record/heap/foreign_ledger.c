#include "profile/foreign_ledger.h"

#include "heap/allocator.h"
#include "profile/ledger.h"
#include "profile/mappings.h"
#include "profile/usage.h"

Bool foreign_free(ForeignHeap *heap, Addr start, ContextId context)
{
    const Block *stored = foreign_starting_at(heap, start);

    if (!stored)
        return False;
    Block block = *stored;
    foreign_remove(heap, stored);
    if (context != CONTEXT_UNKNOWN)
        usage_note_free(context, &block);
    ledger_commit(0, ledger_remove(&block));
    if (block.owner.site == SITE_CHUNKS) /* This recurses once for each heap beneath another. */
        foreign_release(block.start, block.size);
    return True;
}

void foreign_free_pool(ForeignHeap *heap, Addr pool, ContextId context)
{
    for (const Block *block; (block = foreign_any_in_pool(heap, pool));)
        foreign_free(heap, block->start, context);
}

void foreign_release(Addr start, SizeT length)
{
    for (ForeignHeap *heap = foreign_heaps; heap && length; heap = heap->next) {
        const Block *block;

        while ((block = foreign_at_or_below(heap, start + length - 1)) && block->start >= start &&
               block->size <= start + length - block->start)
            foreign_free(heap, block->start, CONTEXT_UNKNOWN);
    }
}

/* Gives the block's new owner. */
static Owner uncount(const Block *chunk)
{
    ledger.latest_block = 0; /* It is not being freed. */
    ledger_commit(0, ledger_remove(chunk));
    return (Owner){SITE_CHUNKS, 0};
}

static Bool claim_foreign_chunk(const ForeignHeap *heap, Addr start)
{
    for (ForeignHeap *other = foreign_heaps; other; other = other->next) {
        Block *chunk = other == heap ? NULL : foreign_at_or_below(other, start);

        if (chunk && block_holds(chunk, start)) {
            chunk->owner = uncount(chunk);
            return True;
        }
    }
    return False;
}

/* A static array is claimed by its symbol, and other memory by its mapping. */
static void claim_memory(Addr start, SizeT size)
{
    const HChar *name;
    PtrdiffT offset;
    Addr last;
    Block chunk;

    if (allocator_find(start, &chunk)) {
        allocator_set_owner(chunk.start, uncount(&chunk));
    } else if (foreign_is_own_memory(start, &last) && start + size - 1 <= last) {
        return;
    } else if (VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), start, &name, &offset)) {
        foreign_set_own_memory(start - offset, offset + size, True);
    } else if (VG_(DebugInfo_sect_kind)(NULL, start) == Vg_SectUnknown) {
        const Mapping *mapping = mapping_from(start);

        if (mapping && mapping->start <= start && mapping->context != CONTEXT_START_UP &&
            !threads_have_stack_in(mapping->start, mapping->last))
            foreign_set_own_memory(mapping->start, mapping->last - mapping->start + 1, True);
    }
}

void foreign_allocate(ForeignHeap *heap, ForeignBlock wanted)
{
    Block block = {wanted.start, wanted.size, 0, {wanted.site, running_thread_record}};
    Addr last = block.start + MAX(block.size, 1) - 1;
    const Block *old;

    if (last < block.start)
        return;
    if (!wanted.is_carved) /* Declared blocks may nest. */
        foreign_free(heap, block.start, site_by_id(wanted.site)->context);
    while (wanted.is_carved && (old = foreign_at_or_below(heap, last)) &&
           (old->start >= block.start || block_holds(old, block.start)))
        foreign_free(heap, old->start, CONTEXT_UNKNOWN);

    if (!claim_foreign_chunk(heap, block.start) && wanted.is_carved)
        claim_memory(block.start, block.size);
    foreign_add(heap, &block, wanted.pool);
    ledger_commit(ledger_add(&block), 0);
}
