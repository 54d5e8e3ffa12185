/* Checks the allocator's figures against its own blocks, and prints the bytes that are in use. */
#include "testing.h"

#include <malloc.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { COUNT = 1000, MOST_OVERHEAD = 32 };

static size_t in_use(void)
{
    struct mallinfo old = mallinfo();
    struct mallinfo2 info = mallinfo2();

    REQUIRE((size_t)old.uordblks == info.uordblks && (size_t)old.arena == info.arena);
    REQUIRE(info.arena == info.uordblks + info.fordblks && info.keepcost <= info.fordblks);
    return info.uordblks + info.hblkhd;
}

int main(void)
{
    static void *blocks[COUNT];
    size_t before = in_use();
    size_t usable = 0;

    for (size_t i = 0; i < COUNT; i++) {
        blocks[i] = malloc(i % 100 ? 2000 + i : 100000);
        usable += malloc_usable_size(blocks[i]);
    }
    size_t full = in_use();
    REQUIRE(full - before >= usable && full - before <= usable + (size_t)COUNT * MOST_OVERHEAD);
    malloc_stats();

    for (size_t i = 0; i < COUNT; i++)
        free(blocks[i]);
    REQUIRE(in_use() - before < 1000);
    size_t releasable = mallinfo2().keepcost;
    REQUIRE(malloc_trim(0) == 1 && mallinfo2().keepcost < releasable);
    printf("%zu\n", full);
    printf("%zu\n", mallinfo2().arena);
    return malloc_info(0, stdout);
}
