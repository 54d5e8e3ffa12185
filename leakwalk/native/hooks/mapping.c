/* The wrappers that tell the program's own mappings from its allocator's. The C library's calls to
 * itself do not come here. */
#include "native/code/loaded.h"
#include "native/hooks/entry.h"
#include "native/host/own_memory.h"
#include "native/roots/areas.h"
#include "native/roots/stacks.h"
#include "record/heap/mappings.h"
#include "record/resources/mapped.h"

#define CALLER ((Addr)__builtin_return_address(0))

static bool is_allocators(Addr caller)
{
    return (this_thread.is_inside && !this_thread.is_saving) || is_own_code(caller) ||
           (program_allocator.object.first <= caller && caller <= program_allocator.object.last);
}

static size_t in_pages(size_t length)
{
    return ROUND_UP(length, getpagesize());
}

/* Nothing may be said of a range once another thread can have mapped it, so this comes first. */
static void forget(void *start, size_t length, Addr caller)
{
    if (is_allocators(caller)) {
        own_memory_set((Addr)start, length, OF_PROGRAM);
    } else if (length && enter_locked(NULL)) {
        mappings_remove((Addr)start, in_pages(length));
        mapped_remove((Addr)start, in_pages(length));
        leave_locked();
    }
}

static void *note(void *start, size_t length, int rights, int flags, Addr caller)
{
    bool is_of_file = !(flags & MAP_ANONYMOUS);
    ContextId context;

    if (start == MAP_FAILED)
        return start;
    length = in_pages(length);
    if (is_allocators(caller)) {
        if (!is_of_file)
            own_memory_set((Addr)start, length, is_own_code(caller) ? OF_RECORDER : OF_ALLOCATOR);
    } else if (enter_locked(&context)) {
        own_memory_set((Addr)start, length, OF_PROGRAM);
        range_remove(&thread_stacks, (Addr)start, (Addr)start + length - 1, NULL, NULL);
        mappings_add((Addr)start, length, context, !is_of_file && (rights & PROT_WRITE));
        mapped_add((Addr)start, length, context, (MappingTraits){is_of_file, rights == PROT_NONE});
        leave_locked();
    }
    return start;
}

EXPORTED void *mmap(void *hint, size_t length, int rights, int flags, int file, off_t offset)
{
    return note(NEXT(mmap)(hint, length, rights, flags, file, offset), length, rights, flags,
                CALLER);
}

EXPORTED void *mmap64(void *hint, size_t length, int rights, int flags, int file, off64_t offset)
{
    return note(NEXT(mmap64)(hint, length, rights, flags, file, offset), length, rights, flags,
                CALLER);
}

EXPORTED int munmap(void *start, size_t length)
{
    if ((Addr)start % getpagesize() == 0)
        forget(start, length, CALLER);
    return NEXT(munmap)(start, length);
}

EXPORTED void *mremap(void *old, size_t old_length, size_t length, int flags, ...)
{
    va_list more;

    va_start(more, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(more, void *) : NULL;
    va_end(more);

    /* Under the lock, so that the old range is not noted as another thread's meanwhile. */
    ContextId context;
    next_ensure();
    if (is_allocators(CALLER) || !enter_locked(&context))
        return next.mremap(old, old_length, length, flags, wanted);

    const Mapping *mapping = mapping_at((Addr)old);
    bool is_data = mapping && mapping->is_data;
    void *start = next.mremap(old, old_length, length, flags, wanted);
    if (start != MAP_FAILED) {
        mappings_remove((Addr)old, in_pages(old_length));
        mapped_remove((Addr)old, in_pages(old_length));
        mappings_add((Addr)start, in_pages(length), context, is_data);
        mapped_add((Addr)start, in_pages(length), context, (MappingTraits){!is_data, false});
    }
    leave_locked();
    return start;
}

EXPORTED int mprotect(void *start, size_t length, int rights)
{
    int result = NEXT(mprotect)(start, length, rights);

    if (result == 0 && rights != PROT_NONE && !is_allocators(CALLER) && enter_locked(NULL)) {
        mapped_make_accessible((Addr)start, in_pages(length));
        leave_locked();
    }
    return result;
}

EXPORTED int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);

    if (!call_is_recorded())
        return result;
    enter();
    if (threads_halt()) {
        if (objects_refresh()) {
            unwind_forget_code();
            threads_forget_stacks();
        }
        threads_resume();
    }
    leave();
    return result;
}
