#include "record/heap/heap.h"

#include "record/resources/ledgers.h"

Ledger heap_ledger;
HeapState heap_state = {.alarm_bytes = ~0ULL};

static SiteJudge judge_context;
static HashTable allocators; /* Few, so a site's tag is the number of one, and not a word. */

void heap_init(Clock *clock, size_t admin_bytes, SiteJudge judge)
{
    heap_ledger = ledger_start("heap", "B", clock);
    resources_follow_peak(&heap_ledger);
    heap_state.admin_bytes = admin_bytes;
    judge_context = judge;
    thread_records_init();
    sites_add(&heap_ledger.sites,
              (Site){CONTEXT_CHUNK, hash_number(&allocators, 0, NULL), .ignored = true});
}

SiteId site_create(ContextId context, Addr allocator)
{
    SiteVerdict verdict = judge_context(context, &allocator);

    if (verdict == SITE_IS_CHUNKS) {
        sites_assign(&heap_ledger.sites, context, SITE_CHUNKS);
        return SITE_CHUNKS;
    }
    SiteId id = sites_add(
        &heap_ledger.sites,
        (Site){context, hash_number(&allocators, allocator, NULL),
               .ignored = verdict != SITE_IS_COUNTED,
               .probe = heap_state.on_probe && verdict != SITE_IS_POOLS ? PROBE_ANY_SIZE : 0});
    if (verdict == SITE_IS_POOLS)
        site_give_to_pools(id);
    return id;
}

Addr heap_allocator_of(ContextId context)
{
    return allocators.nodes[site_by_id(site_of_context(&heap_ledger.sites, context))->tag]->key;
}

/* This recurses once for each heap beneath another. */
void heap_free_foreign(ForeignHeap *heap, const Block *stored, ContextId freer)
{
    Block block = *stored;

    observers_note_death(stored);
    foreign_remove(heap, stored);
    heap_commit(0, heap_note_death(&block, DEATH_FREED, freer));
}

void heap_release(Addr start, size_t length)
{
    process_forget_stacks(start, length);
    for (ForeignHeap *heap = foreign_heaps; heap && length; heap = heap->next) {
        const Block *block;

        for (Addr end = start + length; end != start &&
                                        (block = foreign_at_or_below(heap, end - 1)) &&
                                        block->start >= start;) {
            end = block->start;
            if (block->size <= start + length - block->start)
                heap_free_foreign(heap, block, CONTEXT_UNKNOWN);
        }
    }
}

void heap_stack_grew(size_t bytes)
{
    heap_ledger.live.stacks += bytes;
    heap_commit(bytes, 0);
}

/* A stack can shrink past the point at which we began to count it. */
void heap_stack_shrank(size_t bytes)
{
    bytes = MIN(bytes, heap_ledger.live.stacks);
    heap_ledger.live.stacks -= bytes;
    heap_commit(0, bytes);
}
