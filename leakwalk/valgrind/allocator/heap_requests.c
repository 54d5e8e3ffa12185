#include "valgrind/allocator/heap_requests.h"

#include "record/heap/chunks.h"
#include "record/heap/foreign_ledger.h"
#include "valgrind/allocator/heap_calls.h"
#include "valgrind/options/options.h"
#include "valgrind/stacks/capture.h"

/* Two heaps, because malloc-like blocks may be cut from a pool's. */
static ForeignHeap *malloc_like, *pooled;
static HashTable pools; /* The names of those that exist. */

static void declare(ThreadId thread, ForeignHeap *heap, ForeignBlock block)
{
    block.site = site_for(capture_thread(thread), 0);
    block.is_carved = heap == pooled;
    if (block.start)
        foreign_allocate(heap, block);
}

static void undeclare(ThreadId thread, ForeignHeap *heap, Addr start)
{
    ContextId context = capture_thread(thread);

    /* After it has resized a chunk, a pool may tell us of blocks that we have moved already. */
    if (start && !foreign_free(heap, start, context) && !chunk_has_just_left(start))
        heap_warn_of_bad_pointer("free", start, context);
}

static void redeclare(ThreadId thread, ForeignHeap *heap, Addr old_start, ForeignBlock block)
{
    Block old = foreign_begin_resize(heap, old_start, block.size, capture_thread(thread));

    declare(thread, heap, block);
    foreign_end_resize(heap, &old, block.start);
}

/* Moves a pool's blocks to `new_pool`, cut to [start, end). Those wholly outside are freed. */
static void rebuild_pool(ThreadId thread, Addr pool, Addr new_pool, Addr start, Addr end)
{
    Array *blocks = NEW_ARRAY(Block);

    for (const Block *block; (block = foreign_any_in_pool(pooled, pool));) {
        array_add(blocks, block);
        foreign_remove(pooled, block);
    }
    for (size_t i = 0; i < array_size(blocks); i++) {
        const Block *block = ARRAY_AT(Block, blocks, i);
        Addr low = MAX(block->start, start);
        Addr high = MIN(block->start + block->size, end);

        const Block *stored = foreign_add(pooled, block, new_pool);
        TELL_OBSERVERS(moved, stored);
        if (low == block->start && high == block->start + block->size)
            continue;
        foreign_free(pooled, block->start, capture_thread(thread));
        if (low < high)
            foreign_allocate(pooled, (ForeignBlock){low, high - low, block->owner.site, new_pool,
                                                    .is_carved = True});
    }
    array_delete(blocks);
}

static void rename_pool(Addr old_name, Addr new_name)
{
    HashNode *old = hash_find(&pools, old_name);

    if (old) {
        hash_remove(&pools, old);
        platform_release(old);
    }
    if (new_name)
        HASH_NODE(HashNode, pools, new_name);
}

static Bool handle_pool_request(ThreadId thread, const UWord *arguments, UWord *result)
{
    Addr pool = arguments[1];

    switch (arguments[0]) {
    case VG_USERREQ__CREATE_MEMPOOL:
        rename_pool(0, pool);
        return True;
    case VG_USERREQ__DESTROY_MEMPOOL:
        rename_pool(pool, 0);
        foreign_free_pool(pooled, pool, capture_thread(thread));
        return True;
    case VG_USERREQ__MEMPOOL_ALLOC:
        declare(thread, pooled, (ForeignBlock){arguments[2], arguments[3], .pool = pool});
        return True;
    case VG_USERREQ__MEMPOOL_FREE:
        undeclare(thread, pooled, arguments[2]);
        return True;
    case VG_USERREQ__MEMPOOL_TRIM:
        rebuild_pool(thread, pool, pool, arguments[2], arguments[2] + arguments[3]);
        return True;
    case VG_USERREQ__MOVE_MEMPOOL:
        rename_pool(pool, arguments[2]);
        rebuild_pool(thread, pool, arguments[2], 0, ~(Addr)0);
        return True;
    case VG_USERREQ__MEMPOOL_CHANGE:
        if (!foreign_starting_at(pooled, arguments[2]))
            undeclare(thread, pooled, arguments[2]); /* Only to warn. */
        redeclare(thread, pooled, arguments[2],
                  (ForeignBlock){arguments[3], arguments[4], .pool = pool});
        return True;
    case VG_USERREQ__MEMPOOL_EXISTS:
        *result = hash_find(&pools, pool) != NULL;
        return True;
    default:
        return False;
    }
}

Bool heap_requests_handle(ThreadId thread, const UWord *arguments, UWord *result)
{
    if (options.pages_as_heap) /* The blocks lie in pages that are counted already. */
        return False;
    if (!pooled) {
        malloc_like = foreign_heap_create();
        pooled = foreign_heap_create();
    }
    switch (arguments[0]) {
    case VG_USERREQ__MALLOCLIKE_BLOCK:
        declare(thread, malloc_like, (ForeignBlock){.start = arguments[1], .size = arguments[2]});
        return True;
    case VG_USERREQ__RESIZEINPLACE_BLOCK: /* As in massif, the block moves to this stack. */
        redeclare(thread, malloc_like, arguments[1],
                  (ForeignBlock){.start = arguments[1], .size = arguments[3]});
        return True;
    case VG_USERREQ__FREELIKE_BLOCK:
        undeclare(thread, malloc_like, arguments[1]);
        return True;
    default:
        return handle_pool_request(thread, arguments, result);
    }
}
