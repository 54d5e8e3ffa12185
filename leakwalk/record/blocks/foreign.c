#include "heap/foreign.h"

#include "heap/allocator.h"

typedef struct Entry {
    Block block; /* First, so that the index's pointer is the entry's. */
    Addr pool;
    struct Entry *previous, *next; /* In the pool. */
} Entry;

typedef struct {
    VgHashNode node;
    Entry *first;
} Pool;

ForeignHeap *foreign_heaps;
static PoolAlloc *entries;
static RangeMap *own_memory;

ForeignHeap *foreign_heap_create(void)
{
    ForeignHeap *heap = NEW(ForeignHeap);

    if (!entries)
        entries = VG_(newPA)(sizeof(Entry), 1000, VG_(malloc), "foreign blocks", VG_(free));
    heap->blocks = block_index_create();
    heap->pools = VG_(HT_construct)("pools");
    heap->next = foreign_heaps;
    return foreign_heaps = heap;
}

static void join_pool(ForeignHeap *heap, Entry *entry)
{
    Pool *pool = HASH_NODE(Pool, heap->pools, entry->pool);

    entry->next = pool->first;
    if (entry->next)
        entry->next->previous = entry;
    pool->first = entry;
}

static void leave_pool(ForeignHeap *heap, const Entry *entry)
{
    if (entry->next)
        entry->next->previous = entry->previous;
    if (entry->previous)
        entry->previous->next = entry->next;
    else if (entry->next)
        ((Pool *)VG_(HT_lookup)(heap->pools, entry->pool))->first = entry->next;
    else
        VG_(free)(VG_(HT_remove)(heap->pools, entry->pool));
}

void foreign_add(ForeignHeap *heap, const Block *block, Addr pool)
{
    Entry *entry = VG_(allocEltPA)(entries);

    *entry = (Entry){.block = *block, .pool = pool};
    block_index_add(heap->blocks, &entry->block);
    if (pool)
        join_pool(heap, entry);
}

void foreign_remove(ForeignHeap *heap, const Block *stored)
{
    Entry *entry = (Entry *)stored;

    block_index_remove(heap->blocks, stored);
    if (entry->pool)
        leave_pool(heap, entry);
    VG_(freeEltPA)(entries, entry);
}

Block *foreign_at_or_below(ForeignHeap *heap, Addr address)
{
    return block_index_at_or_below(heap->blocks, address);
}

Block *foreign_starting_at(ForeignHeap *heap, Addr start)
{
    Block *block = foreign_at_or_below(heap, start);

    return block && block->start == start ? block : NULL;
}

Block *foreign_any_in_pool(ForeignHeap *heap, Addr pool)
{
    const Pool *found = VG_(HT_lookup)(heap->pools, pool);

    return found ? &found->first->block : NULL;
}

Addr foreign_pool_of(const Block *stored)
{
    return ((const Entry *)stored)->pool;
}

Bool any_block_holding(Addr address, Block *block)
{
    Bool found = allocator_find(address, block) && block_holds(block, address);

    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        const Block *inner = foreign_at_or_below(heap, address);

        if (inner && block_holds(inner, address) && (!found || inner->size < block->size)) {
            *block = *inner;
            found = True;
        }
    }
    return found;
}

void foreign_set_own_memory(Addr start, SizeT length, Bool is_own)
{
    if (!own_memory && is_own)
        own_memory = VG_(newRangeMap)(VG_(malloc), "allocators' memory", VG_(free), False);
    if (own_memory && length)
        VG_(bindRangeMap)(own_memory, start, start + length - 1, is_own);
}

Bool foreign_is_own_memory(Addr address, Addr *last)
{
    UWord first;
    UWord is_own = False;

    *last = ~(Addr)0;
    if (own_memory)
        VG_(lookupRangeMap)(&first, last, &is_own, own_memory, address);
    return is_own;
}
