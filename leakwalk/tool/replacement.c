#include "tool/replacement.h"

#include "arch/arch.h"
#include "base/text.h"
#include "tool/heap_calls.h"

#define PRELOAD_NAME "vgpreload_leakwalk-" ARCH_NAME "-linux.so"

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

static void *on_aligned_new(ThreadId thread, SizeT size, SizeT alignment)
{
    return (void *)heap_allocate(site_of(thread), size, alignment);
}

static void *on_memalign(ThreadId thread, SizeT alignment, SizeT size)
{
    return on_aligned_new(thread, size, alignment);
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

/* The core has already put our object in the program's environment, after its own. */
void replacement_disable(void)
{
    HChar *list = VG_(getenv)(VG_(LD_PRELOAD_var_name));
    HChar *name = list ? VG_(strstr)(list, PRELOAD_NAME) : NULL;

    if (name) {
        const HChar *rest = name + VG_(strlen)(PRELOAD_NAME);

        while (name > list && *name != ':')
            name--;
        VG_(memmove)(name, rest, VG_(strlen)(rest) + 1);
    }
}

static Bool has_replaced_function(const DebugInfo *info)
{
    for (Int i = 0; i < VG_(DebugInfo_syms_howmany)(info); i++) {
        Addr address;

        VG_(DebugInfo_syms_getidx)(info, i, &address, NULL, NULL, NULL, NULL, NULL, NULL);
        Addr redirected = VG_(redir_do_lookup)(address, NULL);
        const CodeObject *object = redirected != address ? object_at(redirected) : NULL;
        if (object && object->is_replacement)
            return True;
    }
    return False;
}

const HChar *replacement_failure(void)
{
    const HChar *preload = text_format("%s/%s", VG_(libdir), PRELOAD_NAME);

    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        if (has_replaced_function(info))
            return NULL;
    }
    if (VG_(access)(preload, True, False, False) != 0)
        return text_format("%s cannot be read", preload);
    return "the program is statically linked, or has no malloc that Valgrind knows by name";
}
