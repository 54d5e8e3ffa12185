/* What malloc, realloc and free do, however they were reached: the allocator and the ledger,
 * in step. */
#pragma once

#include "heap/allocator.h"
#include "profile/ledger.h"
#include "profile/usage.h"

/* `alignment` is a power of two, or 0 for the default. Gives 0 if there is no memory. */
static inline Addr heap_allocate(SiteId site, SizeT size, SizeT alignment)
{
    Block block = {.size = size, .owner = {site, running_thread_record}};

    ledger_pause();
    if (UNLIKELY(!allocator_allocate(&block, alignment)))
        return 0;
    ledger_commit(ledger_add(&block), 0);
    return block.start;
}

/* For a block that may have been a stack, or have held the blocks of another allocator. */
void heap_forget_contents(const Block *freed);

/* False, and nothing changes, unless a live block starts at `start`. */
static inline Bool heap_free(Addr start, Block *freed)
{
    ledger_pause();
    if (UNLIKELY(!allocator_free(start, freed)))
        return False;
    if (UNLIKELY(freed->size >= SLAB_LARGEST_BLOCK || freed->owner.site == SITE_CHUNKS))
        heap_forget_contents(freed);
    ledger_commit(0, ledger_remove(freed));
    return True;
}

/* Frees, and charges the free to `context` or warns that it is bad. */
void heap_free_from(ContextId context, Addr start);

/* Gives 0, and nothing changes, if there is no memory or no such block. */
Addr heap_reallocate(SiteId site, Addr start, SizeT size);

/* The live block that starts at an address. */
Bool heap_block_at(Addr start, Block *block);

/* Once for each context. */
void heap_warn_of_bad_pointer(const HChar *action, Addr address, ContextId context);
