/* What malloc, realloc and free do, however they were reached: the allocator and the ledger,
 * in step. */
#pragma once

#include "record/blocks/allocator.h"
#include "record/heap/heap.h"
#include "valgrind/platform/valgrind_api.h"

/* `alignment` is a power of two, or 0 for the default. Gives 0 if there is no memory. */
static inline Addr heap_allocate(SiteId site, SizeT size, SizeT alignment)
{
    Block block = {.size = size, .owner = {site, running_thread_record}};

    heap_pause();
    if (UNLIKELY(!allocator_allocate(&block, alignment)))
        return 0;
    heap_commit(heap_note_birth(&block), 0);
    return block.start;
}

/* `freer` can be CONTEXT_UNKNOWN. False, and nothing changes, unless a live block starts there. */
static inline Bool heap_free(Addr start, ContextId freer)
{
    Block freed;

    heap_pause();
    if (UNLIKELY(heap_observers))
        observers_note_free(start);
    if (UNLIKELY(!allocator_free(start, &freed)))
        return False;
    heap_commit(0, heap_note_death(&freed, DEATH_FREED, freer));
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
