#include "record/heap/foreign_ledger.h"

#include "record/blocks/allocator.h"
#include "record/process/process.h"

bool foreign_free(ForeignHeap *heap, Addr start, ContextId context)
{
    const Block *stored = foreign_starting_at(heap, start);

    if (stored)
        heap_free_foreign(heap, stored, context);
    return stored != NULL;
}

Block foreign_begin_resize(ForeignHeap *heap, Addr start, size_t size, ContextId context)
{
    const Block *stored = foreign_starting_at(heap, start);

    if (!stored || !size || stored->owner.site == SITE_CHUNKS) {
        foreign_free(heap, start, context);
        return (Block){0};
    }
    Block old = *stored;
    TELL_OBSERVERS(resizing, stored, size);
    foreign_remove(heap, stored);
    heap_commit(0, heap_note_death(&old, DEATH_FREED, context));
    return old;
}

void foreign_end_resize(ForeignHeap *heap, const Block *old, Addr start)
{
    const Block *block = heap_observers && old->start ? foreign_starting_at(heap, start) : NULL;

    if (block && block->owner.site != SITE_CHUNKS)
        TELL_OBSERVERS(resized, old, block);
}

void foreign_free_pool(ForeignHeap *heap, Addr pool, ContextId context)
{
    for (const Block *block; (block = foreign_any_in_pool(heap, pool));)
        foreign_free(heap, block->start, context);
}

typedef struct {
    HashNode node; /* Keyed by the site that counted the chunk. */
    SiteId site;
} PoolSite;

/* Another site with the same stack and allocator. The context keeps the one that it has. */
static SiteId pool_site_like(SiteId counted)
{
    static HashTable made;
    PoolSite *like = HASH_NODE(PoolSite, made, counted);
    Site site = *site_by_id(counted);

    if (!like->site) {
        like->site = sites_add(&heap_ledger.sites, (Site){site.context, site.tag, .ignored = true});
        sites_assign(&heap_ledger.sites, site.context, counted);
        site_give_to_pools(like->site);
    }
    return like->site;
}

/* Gives the block's new owner. */
static Owner uncount(const ForeignHeap *carver, const Block *chunk)
{
    Site *site = site_by_id(chunk->owner.site);

    if (carver->is_pool && site_is_of_chunks(chunk->owner.site))
        return chunk->owner;
    heap_commit(0, heap_note_death(chunk, DEATH_CARVED, CONTEXT_UNKNOWN));
    if (carver->is_pool && !site->ignored) {
        site->total_bytes -= chunk->size;
        site->total_blocks--;
    }
    return (Owner){carver->is_pool ? pool_site_like(chunk->owner.site) : SITE_CHUNKS, 0};
}

/* Chunks nest, so the one that still counts need not be the first that is found. */
static bool claim_foreign_chunk(const ForeignHeap *heap, Addr start)
{
    bool found = false;

    for (ForeignHeap *other = foreign_heaps; other; other = other->next) {
        Block *chunk = other == heap ? NULL : foreign_at_or_below(other, start);

        if (chunk && block_holds(chunk, start)) {
            chunk->owner = uncount(heap, chunk);
            found = true;
        }
    }
    return found;
}

/* Gives whether it was an allocator's own already. */
static bool claim_memory(const ForeignHeap *heap, Addr start, size_t size)
{
    AddressRange around;
    Addr last;
    Block chunk;

    if (allocator_find(start, &chunk))
        allocator_set_owner(chunk.start, uncount(heap, &chunk));
    else if (foreign_is_own_memory(start, &last) && start + size - 1 <= last)
        return true;
    else if (!process_memory_around(start, size, &around))
        return false;
    else if (heap->is_pool)
        foreign_set_pool_memory(around.first, around.last - around.first + 1);
    else
        foreign_set_own_memory(around.first, around.last - around.first + 1, true);
    return false;
}

static void note_start(const Block *block, void *starts)
{
    array_add(starts, &block->start);
}

void foreign_claim_sites(const ForeignHeap *pool, SiteId first)
{
    Array *starts = NEW_ARRAY(Addr);
    Block chunk;

    allocator_each_block(note_start, starts);
    for (size_t i = 0; i < array_size(starts); i++) {
        if (allocator_find(*ARRAY_AT(Addr, starts, i), &chunk) && chunk.owner.site >= first) {
            ContextId context = site_by_id(chunk.owner.site)->context;
            Owner owner = uncount(pool, &chunk);

            allocator_set_owner(chunk.start, owner);
            sites_assign(&heap_ledger.sites, context, owner.site);
        }
    }
    array_delete(starts);
}

bool foreign_allocate(ForeignHeap *heap, ForeignBlock wanted)
{
    Block block = {wanted.start, wanted.size, foreign_padding_for(wanted.size, wanted.usable),
                   .owner = {wanted.site, running_thread_record}};
    Addr last = block.start + MAX(block.size + block.padding, 1) - 1;
    const Block *old;
    bool was_free = true;

    if (last < block.start)
        return false;
    if (!wanted.is_carved) /* Declared blocks may nest. */
        foreign_free(heap, block.start, site_by_id(wanted.site)->context);
    while (wanted.is_carved && (old = foreign_at_or_below(heap, last)) &&
           (old->start >= block.start || block_holds(old, block.start))) {
        foreign_free(heap, old->start, CONTEXT_UNKNOWN);
        was_free = false;
    }
    bool was_own = (heap->is_pool && foreign_is_pool_memory(block.start, last)) ||
                   (!claim_foreign_chunk(heap, block.start) && wanted.is_carved &&
                    claim_memory(heap, block.start, block.size + block.padding));
    heap_commit(heap_note_birth(foreign_add(heap, &block, wanted.pool)), 0);
    return was_own && was_free;
}

void foreign_note_usable(ForeignHeap *heap, Addr start, size_t usable)
{
    Block *block = foreign_starting_at(heap, start);
    unsigned padding = block ? foreign_padding_for(block->size, usable) : 0;

    if (!block || padding <= block->padding)
        return;
    size_t added = site_by_id(block->owner.site)->ignored ? 0 : padding - block->padding;
    block->padding = padding;
    heap_ledger.live.extra += added;
    heap_commit(added, 0);
}
