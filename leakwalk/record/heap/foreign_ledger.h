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
    size_t usable; /* How much of it the program was told that it may use, or 0. */
} ForeignBlock;

/* Takes the place of any block of this heap that it overlaps, whose free must have been missed.
 * Gives whether it is carved from memory that was known to be an allocator's, and to be free. */
bool foreign_allocate(ForeignHeap *heap, ForeignBlock block);

/* What malloc has given to the sites from `first` on turns out to be a pool's own. */
void foreign_claim_sites(const ForeignHeap *pool, SiteId first);

/* The program has been told how much of a block it may use. The rest is the block's padding. */
void foreign_note_usable(ForeignHeap *heap, Addr start, size_t usable);

/* `context` is charged with the free, if it is known. False if no block starts there. */
bool foreign_free(ForeignHeap *heap, Addr start, ContextId context);
void foreign_free_pool(ForeignHeap *heap, Addr pool, ContextId context);

/* A resize is a free and an allocation, which observers are told of as one change. The first frees,
 * and gives the old block for the second, which takes the new one's start. Either start can be 0.
 */
Block foreign_begin_resize(ForeignHeap *heap, Addr start, size_t size, ContextId context);
void foreign_end_resize(ForeignHeap *heap, const Block *old, Addr start);
