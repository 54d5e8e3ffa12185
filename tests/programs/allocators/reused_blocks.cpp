/* Loses 1,000 blocks of 100 bytes. They were freed once, so the allocator's caches still have their
 * addresses. */
#include "testing.h"

#include <cstdlib>

static void *volatile blocks[1000];

OPAQUE static void fill()
{
    for (auto &block : blocks)
        block = malloc(100);
}

int main()
{
    fill();
    for (auto &block : blocks)
        free(block);
    fill();
    for (auto &block : blocks)
        block = nullptr;
    free(malloc(200));
    return 0;
}
