#include "valgrind/allocator/heap_calls.h"

#include "core/answers/listing.h"
#include "record/heap/chunks.h"

Bool heap_block_at(Addr start, Block *block)
{
    return allocator_find(start, block) && block->start == start;
}

void heap_free_from(ContextId context, Addr start)
{
    if (!heap_free(start, context))
        heap_warn_of_bad_pointer("free", start, context);
}

/* As in massif, a block moves whole to the stack that resizes it, unless either is ignored. */
Addr heap_reallocate(SiteId site, Addr start, SizeT size)
{
    Block old;
    Block block = {.size = size, .owner = {site, running_thread_record}};

    heap_pause();
    if (!heap_block_at(start, &old))
        return 0;
    if ((site_by_id(site)->ignored || site_by_id(old.owner.site)->ignored) &&
        !(site_is_pools(site) && site_is_pools(old.owner.site)))
        block.owner.site = old.owner.site;
    if (!site_is_of_chunks(old.owner.site))
        TELL_OBSERVERS(resizing, &old, size);
    if (!allocator_resize(&old, &block))
        return 0;
    if (site_is_of_chunks(old.owner.site))
        chunk_resize(start, old.size + old.padding, block.start, size);
    SizeT removed = heap_note_death(&old, block.start == start ? DEATH_RESIZED : DEATH_FREED,
                                    site_by_id(site)->context);
    heap_commit(heap_note_birth(&block), removed);
    if (!site_is_of_chunks(old.owner.site))
        TELL_OBSERVERS(resized, &old, &block);
    return block.start;
}

void heap_warn_of_bad_pointer(const HChar *action, Addr address, ContextId context)
{
    static HashTable warned;
    bool is_new;
    Block around;

    hash_number(&warned, context, &is_new);
    if (!is_new)
        return;

    if (allocator_find(address, &around))
        VG_(umsg)("Warning: ignored a %s of 0x%lX, which is %lu bytes inside a block\n", action,
                  address, address - around.start);
    else
        VG_(umsg)("Warning: ignored a %s of 0x%lX, which was freed already or never allocated\n",
                  action, address);
    list_stack(platform_log(), view_whole(context, VG_(clo_backtrace_size)));
}
