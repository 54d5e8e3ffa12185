#include "valgrind/allocator/replacement.h"

#include "valgrind/allocator/heap_calls.h"

typedef struct {
    ContextId caller;
    Addr allocator;
} Entry;

static Entry *entry_of_thread;

void replacement_init(void)
{
    entry_of_thread = NEW_ZEROED(Entry, VG_N_THREADS);
}

void replacement_note_entry(ContextId caller, Addr allocator)
{
    entry_of_thread[VG_(get_running_tid)()] = (Entry){caller, allocator};
}

static ContextId caller_of(ThreadId thread)
{
    return entry_of_thread[thread].caller ?: CONTEXT_CUT;
}

static SiteId site_of(ThreadId thread)
{
    return site_for(caller_of(thread), entry_of_thread[thread].allocator);
}

static void *on_malloc(ThreadId thread, SizeT size)
{
    return (void *)heap_allocate(site_of(thread), size, 0);
}

static void *on_aligned_new(ThreadId thread, ALIGNED_NEW_PARAMETERS(size, alignment))
{
    return (void *)heap_allocate(site_of(thread), size, alignment);
}

static void *on_memalign(ThreadId thread, MEMALIGN_PARAMETERS(size, alignment))
{
    return (void *)heap_allocate(site_of(thread), size, alignment);
}

static void *on_calloc(ThreadId thread, SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : on_malloc(thread, size);
}

static void on_free(ThreadId thread, void *pointer)
{
    heap_free_from(caller_of(thread), (Addr)pointer);
}

static void on_aligned_delete(ThreadId thread, void *pointer, SizeT alignment)
{
    (void)alignment;
    on_free(thread, pointer);
}

static void *on_realloc(ThreadId thread, void *pointer, SizeT size)
{
    Block block;

    if (!pointer)
        return on_malloc(thread, size);
    if (!size && REALLOC_TO_ZERO_FREES) {
        on_free(thread, pointer);
        return NULL;
    }
    if (!heap_block_at((Addr)pointer, &block))
        heap_warn_of_bad_pointer("realloc", (Addr)pointer, caller_of(thread));
    return (void *)heap_reallocate(site_of(thread), (Addr)pointer, size);
}

static SizeT on_usable_size(ThreadId thread, void *pointer)
{
    Block block;

    (void)thread;
    return heap_block_at((Addr)pointer, &block) ? block.size + block.padding : 0;
}

void replacement_register(void)
{
    VG_(needs_malloc_replacement)(on_malloc, on_malloc, on_aligned_new, on_malloc, on_aligned_new,
                                  on_memalign, on_calloc, on_free, on_free, on_aligned_delete,
                                  on_free, on_aligned_delete, on_realloc, on_usable_size, 0);
}
