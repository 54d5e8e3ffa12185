#include "valgrind/allocator/entry_points.h"

#include "core/base/text.h"
#include "valgrind/allocator/heap_calls.h"
#include "valgrind/allocator/providers.h"
#include "valgrind/allocator/replacement.h"
#include "valgrind/arch/arch.h"
#include "valgrind/stacks/capture.h"

static inline Addr entered_function(void)
{
    return *register_at(running_state, ARCH_IP);
}

static inline SiteId calling_site(void)
{
    return site_for(capture_caller(), entered_function());
}

static const Provider *entered_provider(void)
{
    return provider_at(entered_function());
}

static UWord fail_with(UWord result, Int error)
{
    replacement_note_call(entered_function(), result, error);
    return 0;
}

static UWord fail(Int error)
{
    return fail_with(0, error);
}

void enter_preload(void)
{
    replacement_note_call(entered_function(), 0, 0);
}

static UWord enter_malloc(SizeT size)
{
    return heap_allocate(calling_site(), size, 0) ?: fail(VKI_ENOMEM);
}

static UWord enter_calloc(SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? fail(VKI_ENOMEM) : enter_malloc(size);
}

static void enter_free(Addr start)
{
    if (start && UNLIKELY(heap_ledger.counts_frees || !heap_free(start, CONTEXT_UNKNOWN)))
        heap_free_from(capture_caller(), start);
}

static UWord fail_to_resize(Addr start)
{
    Block block;

    if (!heap_block_at(start, &block))
        heap_warn_of_bad_pointer("realloc", start, capture_caller());
    return fail(VKI_ENOMEM);
}

static UWord enter_realloc(Addr start, SizeT size)
{
    if (!start)
        return enter_malloc(size);
    if (!size && REALLOC_TO_ZERO_FREES && !provider_is_musl(entered_provider())) {
        enter_free(start);
        return fail(0);
    }
    return heap_reallocate(calling_site(), start, size) ?: fail_to_resize(start);
}

static UWord enter_reallocarray(Addr start, SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? fail(VKI_ENOMEM)
                                                      : enter_realloc(start, size);
}

static Bool is_power_of_two(SizeT number)
{
    return number && !(number & (number - 1));
}

/* glibc rounds an odd alignment up, where musl refuses it. */
static UWord enter_memalign(SizeT alignment, SizeT size)
{
    if (alignment && !is_power_of_two(alignment)) {
        if ((SSizeT)alignment < 0 || provider_is_musl(entered_provider()))
            return fail(VKI_EINVAL);
        alignment = (SizeT)1 << (8 * sizeof(SizeT) - __builtin_clzl(alignment));
    }
    return heap_allocate(calling_site(), size, alignment) ?: fail(VKI_ENOMEM);
}

/* In glibc it was another name for memalign, until it came to refuse odd alignments. */
static UWord enter_aligned_alloc(SizeT alignment, SizeT size)
{
    if (!is_power_of_two(alignment) && !provider_is_musl(entered_provider()) &&
        entered_function() != entered_provider()->entries[NAME_MEMALIGN])
        return fail(VKI_EINVAL);
    return enter_memalign(alignment, size);
}

static UWord enter_posix_memalign(Addr result, SizeT alignment, SizeT size)
{
    (void)result;
    if (alignment < sizeof(Addr))
        return fail_with(VKI_EINVAL, 0);
    if (!is_power_of_two(alignment))
        return fail_with(VKI_EINVAL, provider_is_musl(entered_provider()) ? VKI_EINVAL : 0);
    return heap_allocate(calling_site(), size, alignment) ?: fail_with(VKI_ENOMEM, VKI_ENOMEM);
}

static UWord enter_valloc(SizeT size)
{
    return enter_memalign(VKI_PAGE_SIZE, size);
}

static UWord enter_pvalloc(SizeT size)
{
    return VG_PGROUNDUP(size) < size ? fail(VKI_ENOMEM) : enter_valloc(VG_PGROUNDUP(size));
}

static UWord enter_aligned_new(SizeT size, SizeT alignment)
{
    return is_power_of_two(alignment) ? heap_allocate(calling_site(), size, alignment) : 0;
}

static UWord enter_usable_size(Addr start)
{
    Block block;

    return heap_block_at(start, &block) ? block.size + block.padding : 0;
}

static UWord enter_trim(void)
{
    return pages_release_dirty();
}

static const EntryPoint entry_points[] = {
    {"malloc", enter_malloc, 1, GIVES_POINTER, "%lu"},
    {"_Zn??", enter_malloc, 1, GIVES_OBJECT, "%lu"},
    {"_Zn??RKSt9nothrow_t", enter_malloc, 1, GIVES_OBJECT, "%lu"},
    {"*builtin_*new", enter_malloc, 1, GIVES_OBJECT, "%lu"},
    {"_Zn??St11align_val_t*", enter_aligned_new, 2, GIVES_OBJECT, "size %lu, al %lu"},
    {"calloc", enter_calloc, 2, GIVES_POINTER, "%lu,%lu"},
    {"realloc", enter_realloc, 2, GIVES_POINTER, "%p,%lu"},
    {"reallocarray", enter_reallocarray, 3, GIVES_POINTER, "%p,%lu,%lu"},
    {"memalign", enter_memalign, 2, GIVES_POINTER, "al %lu, size %lu"},
    {"aligned_alloc", enter_aligned_alloc, 2, GIVES_POINTER, "al %lu, size %lu"},
    {"posix_memalign", enter_posix_memalign, 3, STORES_POINTER, "%p, al %lu, size %lu"},
    {"valloc", enter_valloc, 1, GIVES_POINTER, "%lu"},
    {"pvalloc", enter_pvalloc, 1, GIVES_POINTER, "%lu"},
    {"free", enter_free, 1, GIVES_NOTHING, "%p"},
    {"cfree", enter_free, 1, GIVES_NOTHING, "%p"},
    {"free_*sized", enter_free, 1, GIVES_NOTHING, "%p"},
    {"_Zd?Pv*", enter_free, 1, GIVES_NOTHING, "%p"},
    {"*builtin_*delete", enter_free, 1, GIVES_NOTHING, "%p"},
    {"malloc_*size", enter_usable_size, 1, GIVES_NUMBER, "%p"},
    {"malloc_trim", enter_trim, 0, GIVES_NUMBER, ""},
};

const EntryPoint *entry_point_named(const HChar *name)
{
    for (UInt i = 0; i < COUNT_OF(entry_points); i++) {
        if (text_matches(name, entry_points[i].pattern))
            return &entry_points[i];
    }
    return NULL;
}
