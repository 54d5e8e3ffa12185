/* What malloc, realloc and free do, however they were reached: the allocator and the ledger,
 * in step. */
#pragma once

#include "heap/allocator.h"
#include "profile/ledger.h"

/* `alignment` is a power of two, or 0 for the default. Gives 0 if there is no memory. */
static inline Addr heap_allocate(SiteId site, SizeT size, SizeT alignment)
{
    Block block = {.size = size, .owner = {site, running_thread_record}};

    if (UNLIKELY(!allocator_allocate(&block, alignment)))
        return 0;
    ledger_commit(ledger_add(&block), 0);
    return block.start;
}

void heap_note_large_free(Addr start, SizeT size);

/* False, and nothing changes, unless a live block starts at `start`. */
static inline Bool heap_free(Addr start, Block *freed)
{
    if (UNLIKELY(!allocator_free(start, freed)))
        return False;
    if (UNLIKELY(freed->size >= SLAB_LARGEST_BLOCK))
        heap_note_large_free(start, freed->size);
    ledger_commit(0, ledger_remove(freed));
    return True;
}

/* Frees, and charges the free to `context` or warns that it is bad. */
void heap_free_from(ContextId context, Addr start);

/* Gives 0, and nothing changes, if there is no memory or no such block. */
Addr heap_reallocate(SiteId site, Addr start, SizeT size);

/* The live block that starts at an address. */
Bool heap_block_at(Addr start, Block *block);

static inline Bool heap_frees_are_charged(void)
{
    return VG_(clo_xtree_memory) == Vg_XTMemory_Full;
}

void heap_charge_free(ContextId context, const Block *freed);

/* Once for each context. */
void heap_warn_of_bad_pointer(const HChar *action, Addr address, ContextId context);
