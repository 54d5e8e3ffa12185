/* Changes to foreign heaps, with the ledger kept in step. */
#pragma once

#include "heap/foreign.h"
#include "profile/sites.h"

typedef struct {
    Addr start;
    SizeT size;
    SiteId site;
    Addr pool;
    /* Whatever the block lies in is the allocator's own from now on: no longer counted, and no
     * root. Otherwise, as in massif, a block from malloc that holds it counts too. */
    Bool is_carved;
} ForeignBlock;

/* Takes the place of any block of this heap that it overlaps, whose free must have been missed. */
void foreign_allocate(ForeignHeap *heap, ForeignBlock block);

/* `context` is charged with the free, if it is known. False if no block starts there. */
Bool foreign_free(ForeignHeap *heap, Addr start, ContextId context);
void foreign_free_pool(ForeignHeap *heap, Addr pool, ContextId context);

/* The memory is gone, and with it the blocks of any heap that lay wholly inside. */
void foreign_release(Addr start, SizeT length);
