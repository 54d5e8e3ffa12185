#include "native/hooks/next.h"

#include "native/attach/redirect.h"
#include "native/roots/areas.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>

Next next;

static void *find(const char *name)
{
    return redirect_original(name) ?: dlsym(RTLD_NEXT, name);
}

static bool is_in_allocator(const void *function)
{
    return program_allocator.object.first <= (Addr)function &&
           (Addr)function <= program_allocator.object.last;
}

static int find_allocator(struct dl_phdr_info *object, size_t size, void *unused)
{
    AddressRange *range = &program_allocator.object;

    (void)size, (void)unused;
    *range = (AddressRange){~(Addr)0, 0};
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_LOAD) {
            range->first = MIN(range->first, object->dlpi_addr + segment->p_vaddr);
            range->last = object->dlpi_addr + segment->p_vaddr + segment->p_memsz - 1;
        }
    }
    return is_in_allocator(next.malloc);
}

static void find_all(void)
{
    program_allocator.first_break = (Addr)sbrk(0);
#define FIND(name) next.name = find(#name);
    EACH_NEXT(FIND)
    next.libc_start_main = find("__libc_start_main");
    next.register_atfork = find("__register_atfork");
    next.strict_signal = find("__sysv_signal");
    next.exit_at_once = find("_exit");
    dl_iterate_phdr(find_allocator, NULL);
    program_allocator.is_glibc = is_in_allocator(gnu_get_libc_version());
    if (!is_in_allocator(next.malloc_usable_size))
        next.malloc_usable_size = NULL;
}

/* After an attach, several threads can come at once. */
void next_find(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static __thread bool is_finding __attribute__((tls_model("initial-exec")));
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
