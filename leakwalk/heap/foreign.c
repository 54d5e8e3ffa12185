#include "heap/foreign.h"

#include "heap/allocator.h"

/* The set runs downwards, because it can search only for the first key at or after one. */
typedef struct Entry {
    UWord inverted_start;
    Block block;
    Addr pool;
    struct Entry *previous, *next; /* In the pool. */
} Entry;

typedef struct {
    VgHashNode node;
    Entry *first;
} Pool;

ForeignHeap *foreign_heaps;
static RangeMap *own_memory;

ForeignHeap *foreign_heap_create(void)
{
    ForeignHeap *heap = NEW(ForeignHeap);

    heap->blocks = VG_(OSetGen_Create_With_Pool)(offsetof(Entry, inverted_start), NULL, VG_(malloc),
                                                 "foreign blocks", VG_(free), 1000, sizeof(Entry));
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
    Entry *entry = VG_(OSetGen_AllocNode)(heap->blocks, sizeof *entry);

    *entry = (Entry){.inverted_start = ~block->start, .block = *block, .pool = pool};
    VG_(OSetGen_Insert)(heap->blocks, entry);
    if (pool)
        join_pool(heap, entry);
}

void foreign_remove(ForeignHeap *heap, Addr start)
{
    Entry *entry = VG_(OSetGen_Remove)(heap->blocks, &(UWord){~start});

    if (entry->pool)
        leave_pool(heap, entry);
    VG_(OSetGen_FreeNode)(heap->blocks, entry);
}

static Block *block_of(Entry *entry)
{
    return entry ? &entry->block : NULL;
}

Block *foreign_at_or_below(ForeignHeap *heap, Addr address)
{
    return block_of(set_first_from(heap->blocks, ~address));
}

Block *foreign_starting_at(ForeignHeap *heap, Addr start)
{
    return block_of(VG_(OSetGen_Lookup)(heap->blocks, &(UWord){~start}));
}

Block *foreign_any_in_pool(ForeignHeap *heap, Addr pool)
{
    const Pool *found = VG_(HT_lookup)(heap->pools, pool);

    return found ? &found->first->block : NULL;
}

Addr foreign_pool_of(const Block *stored)
{
    return ((const Entry *)((const UChar *)stored - offsetof(Entry, block)))->pool;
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

void foreign_each_block(ForeignHeap *heap, BlockVisitor visit, void *data)
{
    for (const Entry *entry = set_first_from(heap->blocks, 0); entry;
         entry = VG_(OSetGen_Next)(heap->blocks))
        visit(&entry->block, data);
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
