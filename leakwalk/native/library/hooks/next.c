#include "native/library/hooks/next.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>

#include "native/library/counting/threads.h"
#include "native/library/hooks/redirect.h"
#include "native/library/unwind/loaded_objects.h"
#include "native/shared/dynamic.h"
#include "native/shared/system_calls.h"

Next next;
struct ProgramAllocator program_allocator;

extern Original first_original[] __asm__("__start_originals") __attribute__((visibility("hidden")));
extern Original originals_end[] __asm__("__stop_originals") __attribute__((visibility("hidden")));

/* Before glibc 2.36, dlsym gives a function's oldest version, where programs call its newest. */
static void *newest_version(const char *name, void *found)
{
    LoadedObject object;
    const ElfW(Phdr) *section = found && loaded_object_at((Addr)found, &object)
                                    ? loaded_segment_of_type(&object, PT_DYNAMIC)
                                    : NULL;
    Dynamic dynamic = {dynamic_peek_here, section ? object.bias : 0,
                       section ? object.bias + section->p_vaddr : 0};

    for (Definition one = {0}; section && dynamic_next_definition(&dynamic, name, &one);) {
        if (one.address == (Addr)found && !one.is_default_version)
            return (void *)dynamic_find(&dynamic, name) ?: found;
    }
    return found;
}

static void *find(const char *name)
{
    void *found = redirect_original(name) ?: dlsym(RTLD_NEXT, name);

    return strverscmp(gnu_get_libc_version(), "2.36") < 0 ? newest_version(name, found) : found;
}

static void find_allocator(void)
{
    LoadedObject object;

    program_allocator.start = ~(Addr)0;
    for (unsigned i = 0;
         (i || loaded_object_at((Addr)next.malloc, &object)) && i < object.segment_count; i++) {
        const ElfW(Phdr) *segment = &object.segments[i];

        if (segment->p_type == PT_LOAD) {
            program_allocator.start = MIN(program_allocator.start, object.bias + segment->p_vaddr);
            program_allocator.end = object.bias + segment->p_vaddr + segment->p_memsz;
        }
    }
    program_allocator.is_glibc = is_in_allocator((Addr)gnu_get_libc_version());
    if (!is_in_allocator((Addr)next.malloc_usable_size))
        next.malloc_usable_size = NULL;
}

static void find_all(void)
{
    program_allocator.first_break = (Addr)sbrk(0);
    libc_syscall = redirect_original("syscall") ?: dlsym(RTLD_NEXT, "syscall");
    next.syscall = libc_syscall;
#define FIND(name) next.name = find(#name);
    EACH_NEXT(FIND)
    for (Original *original = first_original; original < originals_end; original++)
        original->function = find(original->name);

    /* The first takes the message of a function that was missing, and the second frees it. */
    if (dlerror())
        dlerror();
    find_allocator();
}

/* After an attach, several threads can come at once. */
void next_find(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static __thread bool is_finding;
    bool was_inside = this_thread.is_inside;
    int error = errno;

    if (is_finding)
        return;
    is_finding = this_thread.is_inside = true;
    pthread_once(&once, find_all);
    if (!__atomic_exchange_n(&next.is_complete, true, __ATOMIC_ACQ_REL))
        next_on_found();
    is_finding = false;
    this_thread.is_inside = was_inside;
    errno = error;
}

static long missing(WORDS)
{
    (void)a, (void)b, (void)c, (void)d, (void)e, (void)f;
    errno = ENOSYS;
    return -1;
}

WordFunction word_function_of(const Original *original)
{
    return (WordFunction)original_of(original) ?: missing;
}
