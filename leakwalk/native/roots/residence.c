#include "native/roots/residence.h"

#include "native/host/own_memory.h"
#include "native/roots/areas.h"
#include "native/roots/memory.h"
#include "record/heap/pinned.h"
#include "record/heap/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* statm starts with the pages that are mapped, those in RAM, and those of them that are files'. A
 * copy reads its parent's, since it has none of the files' pages yet. */
Resident residence_read(ULong *rest)
{
    enum { PAGES_FOR_A_MILLISECOND = 200 };
    int error = errno;
    char text[128];
    ULong own_pages = 0;
    ULong own = own_memory_resident(&own_pages);

    snprintf(text, sizeof text, "/proc/%d/statm", recording.run.pid);
    long file = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    memset(text, 0, sizeof text);
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);

    char *at = text + strcspn(text, " ");
    ULong all = strtoull(at, &at, 10) * process_page_bytes();
    ULong of_files = strtoull(at, &at, 10) * process_page_bytes();
    *rest = own_pages / PAGES_FOR_A_MILLISECOND;
    errno = error;
    return (Resident){all - MIN(own, all - of_files), of_files};
}

static size_t allocators_resident_in(Addr start, Addr end)
{
    Addr own_end;

    return own_memory_holds(OF_ALLOCATOR, start, &own_end) && own_end >= end
               ? memory_resident_in(start, end)
               : 0;
}

Array *residence_find_pinned(void)
{
    return pinned_usage((AllocatorMemory){program_allocator.is_glibc, allocators_resident_in});
}
