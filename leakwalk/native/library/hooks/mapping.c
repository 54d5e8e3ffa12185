/* The wrappers that tell the program's own mappings from its allocator's. The C library's calls to
 * itself do not come here. */
#include <dlfcn.h>
#include <stdarg.h>

#include "native/library/counting/allocator_ranges.h"
#include "native/library/counting/objects.h"
#include "native/library/hooks/entry.h"

#define CALLER ((Addr)__builtin_return_address(0))

static bool is_allocators(Addr caller)
{
    return this_thread.is_inside || is_in_allocator(caller);
}

static void *note(void *start, size_t length, int rights, int flags, Addr caller)
{
    StackNode node;

    if (start == MAP_FAILED)
        return start;
    allocator_ranges_set((Addr)start, length, is_allocators(caller) && (flags & MAP_ANONYMOUS));
    if (!is_allocators(caller) && enter_locked(&node)) {
        JOURNAL_EVENT(JOURNAL_MAP, (Addr)start, length, node, rights, flags);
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

/* Nothing may be said of a range once another thread can have mapped it, so that comes first. */
EXPORTED int munmap(void *start, size_t length)
{
    if ((Addr)start % getpagesize() == 0 && length) {
        allocator_ranges_set((Addr)start, length, false);
        if (!is_allocators(CALLER) && enter_locked(NULL)) {
            JOURNAL_EVENT(JOURNAL_UNMAP, (Addr)start, length);
            leave_locked();
        }
    }
    return NEXT(munmap)(start, length);
}

/* Under the lock, so that the old range is not noted as another thread's meanwhile. */
EXPORTED void *mremap(void *old, size_t old_length, size_t length, int flags, ...)
{
    enum { DO_NOT_UNMAP = 4 };
    va_list more;
    StackNode node;

    va_start(more, flags);

    void *wanted = flags & (MREMAP_FIXED | DO_NOT_UNMAP) ? va_arg(more, void *) : NULL;

    va_end(more);
    next_ensure();
    if (is_allocators(CALLER) || !enter_locked(&node))
        return next.mremap(old, old_length, length, flags, wanted);

    void *start = next.mremap(old, old_length, length, flags, wanted);

    if (start != MAP_FAILED)
        JOURNAL_EVENT(JOURNAL_REMAP, (Addr)start, length, node, (Addr)old,
                      flags & DO_NOT_UNMAP ? 0 : old_length);
    leave_locked();
    return start;
}

EXPORTED int mprotect(void *start, size_t length, int rights)
{
    int result = NEXT(mprotect)(start, length, rights);

    if (result == 0 && rights != PROT_NONE && !is_allocators(CALLER) && enter_locked(NULL)) {
        JOURNAL_EVENT(JOURNAL_ALLOW, (Addr)start, length);
        leave_locked();
    }
    return result;
}

ORIGINAL(dlclose);

EXPORTED int dlclose(void *library)
{
    int result = ORIGINAL_OF(dlclose)(library);

    if (enter_locked(NULL)) {
        threads_note_unloading();
        leave_locked();
    }
    return result;
}
