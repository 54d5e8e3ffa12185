#include "tool/heap_calls.h"

#include "output/listing.h"
#include "profile/foreign_ledger.h"
#include "stacks/stack_map.h"

void heap_forget_contents(const Block *freed)
{
    stack_map_release(freed->start, freed->size);
    if (freed->owner.site == SITE_CHUNKS)
        foreign_release(freed->start, freed->size + freed->padding);
}

Bool heap_block_at(Addr start, Block *block)
{
    return allocator_find(start, block) && block->start == start;
}

void heap_free_from(ContextId context, Addr start)
{
    Block freed;

    if (heap_free(start, &freed))
        usage_note_free(context, &freed);
    else
        heap_warn_of_bad_pointer("free", start, context);
}

/* As in massif, a block moves whole to the stack that resizes it, unless either is ignored. */
Addr heap_reallocate(SiteId site, Addr start, SizeT size)
{
    Block old;
    Block block = {.size = size, .owner = {site, running_thread_record}};

    ledger_pause();
    if (!heap_block_at(start, &old))
        return 0;
    if (site_by_id(site)->ignored || site_by_id(old.owner.site)->ignored)
        block.owner.site = old.owner.site;
    if (!allocator_resize(&old, &block))
        return 0;
    usage_note_free(site_by_id(site)->context, &old);
    SizeT removed = ledger_remove(&old);
    ledger_commit(ledger_add(&block), removed);
    return block.start;
}

void heap_warn_of_bad_pointer(const HChar *action, Addr address, ContextId context)
{
    static OSet *warned;
    Block around;

    if (!warned)
        warned = VG_(OSetWord_Create)(VG_(malloc), "bad frees", VG_(free));
    if (VG_(OSetWord_Contains)(warned, context))
        return;
    VG_(OSetWord_Insert)(warned, context);

    if (allocator_find(address, &around))
        VG_(umsg)("Warning: ignored a %s of 0x%lX, which is %lu bytes inside a block\n", action,
                  address, address - around.start);
    else
        VG_(umsg)("Warning: ignored a %s of 0x%lX, which was freed already or never allocated\n",
                  action, address);
    list_stack(VG_(umsg), view_whole(context, VG_(clo_backtrace_size)));
}
