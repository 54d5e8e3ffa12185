#include "record/blocks/foreign.h"

#include "core/base/range_map.h"

typedef struct Entry {
    Block block; /* First, so that the index's pointer is the entry's. */
    Addr pool;
    struct Entry *previous, *next; /* In the pool. */
} Entry;

typedef struct {
    HashNode node;
    Entry *first;
} Pool;

typedef struct {
    HashNode node; /* Keyed by thread. */
    unsigned serial;
    Addr pool;
} DefaultPool;

typedef struct {
    HashNode node; /* Keyed by size. */
    unsigned padding;
} Rounding;

ForeignHeap *foreign_heaps;
static Table entries;
static Entry *unused_entries;
static AddressMap own_memory = {.record_size = sizeof(MappedRange)};
static AddressMap pool_memory = {.record_size = sizeof(MappedRange)};
static const MappedRange *recent_own_memory, *recent_pool_memory;

ForeignHeap *foreign_heap_create(void)
{
    ForeignHeap *heap = NEW(ForeignHeap);

    heap->blocks = block_index_create();
    heap->next = foreign_heaps;
    return foreign_heaps = heap;
}

static void join_pool(ForeignHeap *heap, Entry *entry)
{
    Pool *pool = HASH_NODE(Pool, heap->pools, entry->pool);

    entry->previous = NULL;
    entry->next = pool->first;
    if (entry->next)
        entry->next->previous = entry;
    pool->first = entry;
}

static void leave_pool(ForeignHeap *heap, const Entry *entry)
{
    if (entry->next)
        entry->next->previous = entry->previous;
    if (entry->previous) {
        entry->previous->next = entry->next;
        return;
    }
    Pool *pool = hash_find(&heap->pools, entry->pool);
    if (!(pool->first = entry->next)) {
        hash_remove(&heap->pools, pool);
        platform_release(pool);
    }
}

static Entry *new_entry(void)
{
    Entry *entry = unused_entries;

    if (entry) {
        unused_entries = entry->next;
        return entry;
    }
    unsigned row = table_append(&entries, sizeof(Entry));
    entry = TABLE_AT(Entry, entries, row);
    entry->block.foreign_number = row + 1;
    return entry;
}

void foreign_attach(ForeignHeap *heap, Block *stored, Addr start)
{
    stored->start = start;
    block_index_add(heap->blocks, stored);
    if (foreign_pool_of(stored))
        join_pool(heap, (Entry *)stored);
}

void foreign_detach(ForeignHeap *heap, const Block *stored)
{
    block_index_remove(heap->blocks, stored);
    if (foreign_pool_of(stored))
        leave_pool(heap, (const Entry *)stored);
}

const Block *foreign_add(ForeignHeap *heap, const Block *block, Addr pool)
{
    Entry *entry = new_entry();
    unsigned number = entry->block.foreign_number;

    *entry = (Entry){.block = *block, .pool = pool};
    entry->block.foreign_number = number;
    foreign_attach(heap, &entry->block, block->start);
    return &entry->block;
}

void foreign_discard(const Block *detached)
{
    Entry *entry = (Entry *)detached;

    entry->next = unused_entries;
    unused_entries = entry;
}

void foreign_remove(ForeignHeap *heap, const Block *stored)
{
    foreign_detach(heap, stored);
    foreign_discard(stored);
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
    const Pool *found = hash_find(&heap->pools, pool);

    return found ? &found->first->block : NULL;
}

ULong foreign_pool_bytes(ForeignHeap *heap, Addr pool)
{
    ULong bytes = 0;

    for (const Entry *entry = (Entry *)foreign_any_in_pool(heap, pool); entry; entry = entry->next)
        bytes += entry->block.size;
    return bytes;
}

Addr foreign_pool_of(const Block *stored)
{
    return ((const Entry *)stored)->pool;
}

BlockTraits foreign_block_traits(const ForeignHeap *heap, Addr start)
{
    if (!heap->is_pool)
        return heap->traits_of ? heap->traits_of(start) : (BlockTraits){0};
    Addr pool =
        heap->keeps_every_block ? 0 : foreign_pool_of(block_index_at_or_below(heap->blocks, start));
    const Block *header =
        pool && heap->has_headers ? block_index_at_or_below(heap->blocks, pool) : NULL;
    return (BlockTraits){.is_collectable = heap->keeps_every_block || pool,
                         .must_be_freed = heap->keeps_every_block,
                         .pool_site = header && header->start == pool ? header->owner.site : 0};
}

void foreign_set_default_pool(ForeignHeap *heap, unsigned thread, unsigned serial, Addr pool)
{
    *HASH_NODE(DefaultPool, heap->default_pools, thread) = (DefaultPool){{thread}, serial, pool};
}

Addr foreign_default_pool(const ForeignHeap *heap, unsigned thread, unsigned serial)
{
    const DefaultPool *found = hash_find(&heap->default_pools, thread);

    return found && found->serial == serial ? found->pool : 0;
}

void foreign_dissolve_pool(ForeignHeap *heap, Addr pool)
{
    for (Entry *entry; (entry = (Entry *)foreign_any_in_pool(heap, pool));) {
        leave_pool(heap, entry);
        entry->pool = 0;
    }
    for (unsigned number = heap->default_pools.count; number-- > 0;) {
        DefaultPool *chosen = HASH_AT(DefaultPool, heap->default_pools, number);

        if (chosen->pool == pool) {
            hash_remove(&heap->default_pools, chosen);
            platform_release(chosen);
        }
    }
}

void foreign_note_rounding(ForeignHeap *heap, size_t size, size_t usable)
{
    if (usable > size) {
        Rounding *rounding = HASH_NODE(Rounding, heap->roundings, size);

        rounding->padding = MAX(rounding->padding, foreign_padding_for(size, usable));
    }
}

/* The answer may have been for another alignment than this block's, so it stops at the next. */
unsigned foreign_padding(const ForeignHeap *heap, const Block *stored)
{
    const Rounding *rounding =
        heap->roundings.count ? hash_find(&heap->roundings, stored->size) : NULL;

    if (!rounding || rounding->padding <= stored->padding)
        return stored->padding;
    Addr end = stored->start + stored->size;
    Addr limit = end + rounding->padding;
    for (const Block *next;
         limit > end && (next = block_index_at_or_below(heap->blocks, limit - 1)) != stored;)
        limit = next->start;
    return limit > end ? limit - end : 0;
}

static struct {
    Addr first, last;
} early_memory = {1, 0};

void foreign_set_early_memory(Addr first, Addr last)
{
    early_memory.first = first;
    early_memory.last = last;
}

/* With no map, it is nobody's. */
static void give_memory(AddressMap *map, Addr start, size_t length)
{
    if (!length)
        return;
    recent_own_memory = recent_pool_memory = NULL;
    range_remove(&own_memory, start, start + length - 1, NULL, NULL);
    range_remove(&pool_memory, start, start + length - 1, NULL, NULL);
    if (!map && start <= early_memory.last && start + length > early_memory.first)
        foreign_set_early_memory(1, 0);
    if (!map)
        return;
    const MappedRange *below = range_from(map, start - 1);
    Addr first = below && range_last(below) == start - 1 ? below->first : start;
    range_remove(map, first, start, NULL, NULL);
    range_add(map, first, start + length - 1, &(MappedRange){0});
}

void foreign_set_own_memory(Addr start, size_t length, bool is_own)
{
    give_memory(is_own ? &own_memory : NULL, start, length);
}

void foreign_set_pool_memory(Addr start, size_t length)
{
    give_memory(&pool_memory, start, length);
}

bool foreign_is_pool_memory(Addr start, Addr last)
{
    const MappedRange *range = recent_pool_memory;

    if (!range || start < range->first || start > range_last(range))
        range = recent_pool_memory = range_from(&pool_memory, start);
    return range && range->first <= start && last <= range_last(range);
}

bool foreign_is_own_memory(Addr address, Addr *last)
{
    const MappedRange *range = recent_own_memory;

    if (range && range->first <= address && address <= (*last = range_last(range)))
        return true;
    range = recent_own_memory = range_from(&own_memory, address);
    const MappedRange *pools = pools_are_hidden ? NULL : range_from(&pool_memory, address);

    if (pools && (!range || pools->first < range->first))
        range = pools;
    bool is_own = range && range->first <= address;
    *last = !range ? ~(Addr)0 : is_own ? range_last(range) : range->first - 1;
    return is_own;
}

bool foreign_is_no_root(Addr address, Addr *last)
{
    bool is_own = foreign_is_own_memory(address, last);

    if (is_own && early_memory.first <= address && address <= early_memory.last) {
        *last = early_memory.last;
        return false;
    }
    if (is_own && address < early_memory.first && early_memory.last)
        *last = MIN(*last, early_memory.first - 1);
    return is_own;
}
