/* Keeps blocks of 1001 and 1002 bytes in other blocks' padding. Loses those of 2001 to 2004 bytes,
 * whose pointers realloc cuts off. */
#include "testing.h"

#include <malloc.h>

void *held[6];

OPAQUE static void *keep_in_padding(size_t size, size_t kept)
{
    void **block = malloc(size);
    size_t last = malloc_usable_size(block) / sizeof *block - 1;

    REQUIRE(last * sizeof *block >= size);
    block[last] = malloc(kept);
    return block;
}

OPAQUE static void *cut_off(size_t size, size_t new_size, size_t lost)
{
    void **block = malloc(size);

    block[new_size / sizeof *block] = malloc(lost);
    USE(block);
    return realloc(block, new_size);
}

int main(void)
{
    held[0] = keep_in_padding(130, 1001);
    held[1] = keep_in_padding(200001, 1002);
    held[2] = cut_off(120, 96, 2001);
    held[3] = cut_off(4000, 96, 2002);
    held[4] = cut_off(200000, 100000, 2003);
    held[5] = cut_off(200000, 5000, 2004);
    free(malloc(1));
    return 0;
}
