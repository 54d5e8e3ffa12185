/* Allocates 1 to 6 bytes, each time with a different bad value for the saved frame pointer. */
#include "testing.h"

#include <stdint.h>

OPAQUE static void damage(uintptr_t bad, size_t size)
{
    uintptr_t *slot = __builtin_frame_address(0);

#ifdef __arm__
    slot--; /* gcc points at the saved lr. */
#endif
    uintptr_t good = *slot;
    *slot = bad == 1 ? (uintptr_t)slot : bad == 2 ? good + 1 : bad;
    ALLOCATE(size);
    *slot = good;
}

OPAQUE static void caller(uintptr_t bad, size_t size)
{
    damage(bad, size);
}

int main(void)
{
    caller(1, 1);
    caller(2, 2);
    caller(64, 3);
    caller(UINTPTR_MAX, 4);
    caller(UINTPTR_MAX - 7, 5);
    caller((uintptr_t)main, 6);
    return 0;
}
