/* Heaps that the program manages itself, and that we only observe: by client request, or by
 * watching an allocator's functions. One heap's blocks can lie inside another's. */
#pragma once

#include "base/containers.h"
#include "heap/block_index.h"

typedef struct ForeignHeap ForeignHeap;

/* What the walk must know of a garbage-collected block. */
typedef struct {
    Bool holds_no_pointers;
    Bool is_collectable; /* Any pointer into it holds it, and with none it is garbage, not lost. */
} BlockTraits;

struct ForeignHeap {
    BlockIndex *blocks;
    VgHashTable *pools;
    BlockTraits (*traits_of)(Addr start); /* Or NULL. */
    Bool gives_raw_memory;                /* The program cannot rely on what a new block holds. */
    ForeignHeap *next;
};

extern ForeignHeap *foreign_heaps;

ForeignHeap *foreign_heap_create(void);

/* No block of this heap may start at the same address. `pool` can be 0. */
void foreign_add(ForeignHeap *heap, const Block *block, Addr pool);
void foreign_remove(ForeignHeap *heap, const Block *stored);

/* The stored record, whose owner may be changed; NULL if there is none. */
Block *foreign_at_or_below(ForeignHeap *heap, Addr address);
Block *foreign_starting_at(ForeignHeap *heap, Addr start);
Block *foreign_any_in_pool(ForeignHeap *heap, Addr pool);

/* Of a stored record. */
Addr foreign_pool_of(const Block *stored);

/* The smallest live block of any heap, ours included, that holds an address. */
Bool any_block_holding(Addr address, Block *block);

/* Memory that a foreign allocator keeps for itself. It is never a root. */
void foreign_set_own_memory(Addr start, SizeT length, Bool is_own);

/* Also gives the last byte for which the answer is the same. */
Bool foreign_is_own_memory(Addr address, Addr *last);
