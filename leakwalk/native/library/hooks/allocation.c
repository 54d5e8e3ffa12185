/* The wrappers of malloc's family. A block leaves its cell before the allocator has it back, and
 * gets one only afterwards, so no two threads ever want the same cell. */
#include "native/library/counting/sampling.h"
#include "native/library/hooks/entry.h"

/* For dlsym, while it finds the allocator. */
static struct {
    _Alignas(16) char bytes[4096];
    size_t used;
} early;

static void *allocate_early(size_t size)
{
    if (size > sizeof early.bytes - early.used)
        return NULL;
    early.used += ROUND_UP(size, 16);
    return early.bytes + early.used - ROUND_UP(size, 16);
}

static bool is_early(const void *memory)
{
    return (Addr)memory - (Addr)early.bytes < sizeof early.bytes;
}

static inline bool enter_for(size_t size)
{
    if (!call_is_recorded() || sampling_passes_over(size))
        return false;
    enter();
    return true;
}

/* A stale pointer in recycled memory would hide a leak, so all from `kept` on is cleared, or
 * else the padding. */
static inline Block prepare(void *memory, size_t size, size_t kept)
{
    size_t usable = next.malloc_usable_size ? next.malloc_usable_size(memory) : 0;

    usable = MAX(usable, size); /* tcmalloc says 0 until its constructor has run. */
    if (kept + LARGEST_CLEARED < usable)
        kept = MAX(kept, size);
    if (settings.wants_walks && kept < usable && usable - kept <= LARGEST_CLEARED)
        memset((char *)memory + kept, 0, usable - kept);
    return (Block){(Addr)memory, size, .padding = MIN(usable - size, ~0U)};
}

/* Inline, so that the unwinder has only one frame of ours to pass. */
static inline __attribute__((always_inline)) void *leave_with(void *memory, size_t size,
                                                              size_t kept, Allocator allocator)
{
    Thread *thread = memory ? thread_self() : NULL;

    if (LIKELY(thread)) {
        Block born = prepare(memory, size, kept);

        cells_expect(born.start);
        born.owner.site = stack_site(&thread->stack, allocator);
        counts_note_birth(thread, &born, NULL);
    }
    leave();
    return memory;
}

static __attribute__((noinline)) void *allocate(size_t size)
{
    if (UNLIKELY(!NEXT(malloc)))
        return allocate_early(size);
    return enter_for(size) ? leave_with(next.malloc(size), size, 0, ALLOCATOR_malloc)
                           : next.malloc(size);
}

/* With --sample, this and `free` mostly pass a call on before they have saved any register. */
EXPORTED void *malloc(size_t size)
{
    bool passes_on = sampling_surely_passes_over(size) || (this_thread.is_inside && next.malloc);

    return passes_on ? next.malloc(size) : allocate(size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    if (UNLIKELY(!NEXT(calloc)))
        return allocate_early(count * size);
    return enter_for(count * size)
               ? leave_with(next.calloc(count, size), count * size, count * size, ALLOCATOR_calloc)
               : next.calloc(count, size);
}

#define FORWARD(name, size, ...)                                                                   \
    (next_ensure(), enter_for(size)                                                                \
                        ? leave_with(next.name(__VA_ARGS__), size, 0, ALLOCATOR_##name)            \
                        : next.name(__VA_ARGS__))

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return FORWARD(memalign, size, alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return FORWARD(aligned_alloc, size, alignment, size);
}

EXPORTED void *valloc(size_t size)
{
    return FORWARD(valloc, size, size);
}

/* An allocator that lacks it leaves it to glibc, whose blocks we could not measure. */
EXPORTED void *pvalloc(size_t size)
{
    size_t page = getpagesize();

    return size > ROUND_UP(size, page) ? NEXT(pvalloc)(size) : memalign(page, ROUND_UP(size, page));
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size)
{
    next_ensure();
    if (!enter_for(size))
        return next.posix_memalign(memory, alignment, size);

    int error = next.posix_memalign(memory, alignment, size);
    leave_with(error ? NULL : *memory, size, 0, ALLOCATOR_posix_memalign);
    return error;
}

static void free_recorded(void *memory)
{
    enter();
    note_free(memory);
    if (LIKELY(!this_thread.frees_quietly))
        next.free(memory);
    leave();
}

static __attribute__((noinline)) void release(void *memory)
{
    if (!memory || UNLIKELY(is_early(memory) || !NEXT(free)))
        return;
    if (LIKELY(call_is_recorded()))
        free_recorded(memory);
    else
        next.free(memory);
}

EXPORTED void free(void *memory)
{
    if (sampling_rules_out((Addr)memory) && LIKELY(!is_early(memory)))
        next.free(memory);
    else
        release(memory);
}

static void *resize(Thread *thread, void *old, size_t size, bool records_new, SiteId site)
{
    Block dead;
    size_t kept = next.malloc_usable_size ? next.malloc_usable_size(old) : 0;
    bool was_known = cells_take((Addr)old, &dead);
    void *memory = next.realloc(old, size);
    int error = errno;

    if (!memory && size) {
        if (was_known)
            cells_add(&dead);
        return NULL;
    }
    if (records_new && memory) {
        Block born = prepare(memory, size, kept ?: size);

        born.owner.site = site;
        counts_note_birth(thread, &born, was_known ? &dead : NULL);
    } else if (was_known) {
        counts_note_death(thread, &dead);
    }
    errno = error;
    return memory;
}

EXPORTED void *realloc(void *old, size_t size)
{
    if (UNLIKELY(is_early(old))) {
        void *moved = malloc(size);

        return moved
                   ? memcpy(moved, old, MIN(size, (size_t)(early.bytes + early.used - (char *)old)))
                   : NULL;
    }
    if (!old)
        return FORWARD(realloc, size, NULL, size);
    next_ensure();
    if (!call_is_recorded())
        return next.realloc(old, size);

    bool records_new = !sampling_passes_over(size);
    if (!records_new && sampling_rules_out((Addr)old))
        return next.realloc(old, size);
    enter();

    Thread *thread = thread_self();
    void *memory;
    if (LIKELY(thread)) {
        SiteId site = records_new ? stack_site(&thread->stack, ALLOCATOR_realloc) : 0;

        thread_set_resizing(thread, true);
        memory = resize(thread, old, size, records_new, site);
        thread_set_resizing(thread, false);
    } else {
        memory = next.realloc(old, size);
    }
    leave();
    return memory;
}

/* glibc's own forms of what follows call the above, but another allocator's do not. */
EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;

    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(old, bytes);
    errno = ENOMEM;
    return NULL;
}

#define FREES(name)                                                                                \
    EXPORTED void wrap_##name(void *memory) __asm__(#name);                                        \
    void wrap_##name(void *memory)                                                                 \
    {                                                                                              \
        free(memory);                                                                              \
    }

FREES(free_sized)
FREES(free_aligned_sized)
FREES(cfree)

static __attribute__((noinline)) long copy_text(WordFunction original, long first, long second)
{
    if (!call_is_recorded())
        return original(first, second, 0, 0, 0, 0);
    enter();

    char *text = (char *)original(first, second, 0, 0, 0, 0);
    size_t size = text ? strlen(text) + 1 : 0;

    leave_with(sampling_passes_over(size) ? NULL : text, size, size, ALLOCATOR_malloc);
    return (long)text;
}

#define GIVES_TEXT(name, allocates)                                                                \
    WRAP(name, !program_allocator.is_glibc && is_in_allocator((Addr)original) && (allocates)       \
                   ? copy_text(original, a, b)                                                     \
                   : original(PASS_WORDS))

GIVES_TEXT(strdup, true)
GIVES_TEXT(strndup, true)
GIVES_TEXT(realpath, !b)
