/* Allocates with bad values in place of its saved frame pointer and return address. The sizes are
 * 1001 on for the first, and 2001 on for the second. */
#include "testing.h"

#include <alloca.h>
#include <stdint.h>
#include <sys/mman.h>

/* Whatever the layout of its frame, it finds the word by its good value. */
OPAQUE static void damage(uintptr_t callers_frame, uintptr_t bad, size_t size)
{
    static uintptr_t *slot, good;

    good = size > 2000 ? (uintptr_t)__builtin_return_address(0) : callers_frame;
    for (slot = (uintptr_t *)__builtin_dwarf_cfa() - 1; *slot != good;)
        slot--;
    *slot = bad;
    ALLOCATE(size);
    *slot = good;
}

OPAQUE static void caller(uintptr_t bad, size_t size)
{
    USE(alloca(size % 8 + 1));
    damage((uintptr_t)__builtin_frame_address(0), bad, size);
    AFTERWARDS();
}

int main(void)
{
    static const char zeros[64] __attribute__((aligned(16)));
    uintptr_t closed = (uintptr_t)mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t bad[] = {0,          3, 64, closed + 4096, (uintptr_t)zeros + 32, UINTPTR_MAX - 7,
                       UINTPTR_MAX};

    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        caller(bad[i], 1001 + i);
        caller(bad[i], 2001 + i);
    }
    return 0;
}
