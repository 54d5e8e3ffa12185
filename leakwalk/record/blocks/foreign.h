/* Heaps that the program manages itself, and that we only observe: by client request, or by
 * watching an allocator's functions. One heap's blocks can lie inside another's.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "core/base/containers.h"
#include "record/blocks/block_index.h"
#include "record/blocks/pool_chunks.h"

typedef struct ForeignHeap ForeignHeap;

/* What the walk must know of a block that is garbage-collected, or in a pool. */
typedef struct {
    bool holds_no_pointers;
    bool is_collectable; /* Any pointer into it holds it, and with none it is garbage, not lost. */
    bool must_be_freed;  /* Though it is held so, with no pointer it is lost. */
    unsigned pool_site;  /* That of its pool's header, or 0. */
} BlockTraits;

struct ForeignHeap {
    BlockIndex *blocks;
    HashTable pools, default_pools, roundings;
    BlockTraits (*traits_of)(Addr start); /* Or NULL. */
    bool gives_raw_memory;                /* The program cannot rely on what a new block holds. */
    bool has_default_pools; /* So a block that realloc moves does not stay in its pool. */
    bool has_headers;       /* A pool's address is that of a block, which ends with it. */
    bool is_pool;           /* See pool_chunks.h. */
    bool keeps_every_block; /* It is one pool, whose blocks are freed one by one. */
    ForeignHeap *next;
};

extern ForeignHeap *foreign_heaps;

ForeignHeap *foreign_heap_create(void);

static inline bool foreign_is_hidden(const ForeignHeap *heap)
{
    return pools_are_hidden && heap->is_pool;
}

BlockTraits foreign_block_traits(const ForeignHeap *heap, Addr start);

/* `heap` is NULL for our own allocator. */
static inline BlockTraits foreign_traits(const ForeignHeap *heap, Addr start)
{
    return heap ? foreign_block_traits(heap, start) : (BlockTraits){0};
}

/* Gives the stored record. No block of this heap may start at the same address. `pool` can be 0. */
const Block *foreign_add(ForeignHeap *heap, const Block *block, Addr pool);
void foreign_remove(ForeignHeap *heap, const Block *stored);

/* Takes a block out of its heap for a time, and puts it back at any address where none starts. It
 * keeps its record, and with that its number and its pool, unless that is discarded. */
void foreign_detach(ForeignHeap *heap, const Block *stored);
void foreign_attach(ForeignHeap *heap, Block *stored, Addr start);
void foreign_discard(const Block *detached);

/* The stored record, whose owner may be changed; NULL if there is none. */
Block *foreign_at_or_below(ForeignHeap *heap, Addr address);
Block *foreign_starting_at(ForeignHeap *heap, Addr start);
Block *foreign_any_in_pool(ForeignHeap *heap, Addr pool);

/* O(its blocks). */
ULong foreign_pool_bytes(ForeignHeap *heap, Addr pool);

/* Of a stored record. */
Addr foreign_pool_of(const Block *stored);

/* The pool that a thread allocates from when it names none, or 0. A thread's number is reused, and
 * its serial is not. */
void foreign_set_default_pool(ForeignHeap *heap, unsigned thread, unsigned serial, Addr pool);
Addr foreign_default_pool(const ForeignHeap *heap, unsigned thread, unsigned serial);

/* Its blocks are in no pool from now on, and it is no thread's default. */
void foreign_dissolve_pool(ForeignHeap *heap, Addr pool);

static inline unsigned foreign_padding_for(size_t size, size_t usable)
{
    return usable > size ? MIN(usable - size, ~0U) : 0;
}

/* The heap has told the program that a block of `size` bytes has `usable` ones. */
void foreign_note_rounding(ForeignHeap *heap, size_t size, size_t usable);

/* A stored block's own padding, or what the program was told of its size if that is more. */
unsigned foreign_padding(const ForeignHeap *heap, const Block *stored);

/* Memory that a foreign allocator keeps for itself. It is never a root. */
void foreign_set_own_memory(Addr start, size_t length, bool is_own);

/* The same for a pool, whose memory is a root while pools are hidden. */
void foreign_set_pool_memory(Addr start, size_t length);

/* Whether a block lies wholly in such memory. Mostly O(1). */
bool foreign_is_pool_memory(Addr start, Addr last);

/* Also gives the last byte for which the answer is the same. */
bool foreign_is_own_memory(Addr address, Addr *last);

/* Part of a pool's memory that had blocks before the pool was watched. They are not known, so it
 * stays a root. */
void foreign_set_early_memory(Addr first, Addr last);

/* As foreign_is_own_memory, but for that part. */
bool foreign_is_no_root(Addr address, Addr *last);
