/* Keeps the only pointer to 1001 bytes in what malloc_usable_size offers, and loses 1024. */
#include "testing.h"

#include <malloc.h>

void **held;

OPAQUE static void fill(void)
{
    for (size_t size = 100; !held; size++) {
        void **block = malloc(size);
        size_t words = malloc_usable_size(block) / sizeof *block;

        if (words * sizeof *block > size)
            (held = block)[words - 1] = malloc(1001);
        else
            free(block);
    }
    ALLOCATE(1024);
}

int main(void)
{
    void *brief = malloc(1);

    REQUIRE(malloc_usable_size(brief) > 1);
    free(brief);
    fill();
    return 0;
}
