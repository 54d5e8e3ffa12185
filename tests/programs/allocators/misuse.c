/* Plants heap faults. 5000 bytes from keep_intact stay live, and nothing else does. */
#include "testing.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

static char global;

OPAQUE static void release(void *pointer)
{
    free(pointer); /* @release */
    AFTERWARDS();
}

OPAQUE static char *keep_intact(void)
{
    char *block = malloc(5000);

    AFTERWARDS();
    return block;
}

int main(void)
{
    char *kept = keep_intact();
    char *small[100];
    char *large = malloc(100000);
    volatile size_t too_far = 64;

    for (int i = 0; i < 100; i++)
        small[i] = malloc(24);
    for (int i = 10; i < 90; i++)
        memset(small[i] - too_far / 2, 0xff, 2 * too_far);
    for (int i = 0; i < 100; i++)
        release(small[i]);
    memset(small[50], 0xff, too_far);
    release(large);

    release(small[7]);                /* @twice */
    release(large);                   /* @twice_large */
    release(kept + 16);               /* @inside */
    release(&global);                 /* @global */
    release(small);                   /* @stack */
    release((void *)UINTPTR_MAX);     /* @wild */
    REQUIRE(!realloc(kept + 32, 10)); /* @realloc */

    /* No size near the top of the range may wrap round to a small one. */
    for (volatile size_t less = 0; less < 10000; less += 1111) {
        errno = 0;
        REQUIRE(!realloc(kept, SIZE_MAX - less) && errno == ENOMEM);
        REQUIRE(!aligned_alloc(1 << 16, SIZE_MAX - less));
    }
    for (int i = 0; i < 100; i++)
        small[i] = malloc(24);
    for (int i = 0; i < 100; i++)
        release(small[i]);
    return 0;
}
