#include "posix/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>

void *with_huge_pages(void *memory, size_t bytes)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;

    if (memory && bytes >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
    return memory;
}
