/* Changes to foreign heaps, with the ledger kept in step. The caller holds the recorder's lock. */
#pragma once

#include "record/heap/heap.h"

typedef struct {
    Addr start;
    size_t size;
    SiteId site;
    Addr pool;
    /* Whatever the block lies in is the allocator's own from now on: no longer counted, and no
     * root. Otherwise, as in massif, a block from malloc that holds it counts too. */
    bool is_carved;
} ForeignBlock;

/* Takes the place of any block of this heap that it overlaps, whose free must have been missed. */
void foreign_allocate(ForeignHeap *heap, ForeignBlock block);

/* `context` is charged with the free, if it is known. False if no block starts there. */
bool foreign_free(ForeignHeap *heap, Addr start, ContextId context);
void foreign_free_pool(ForeignHeap *heap, Addr pool, ContextId context);
