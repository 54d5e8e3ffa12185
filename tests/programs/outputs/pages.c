/* Maps, remaps and unmaps memory, and moves the break. Also uses 2 MB of stack. */
#define _GNU_SOURCE
#include "testing.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MB = 1 << 20 };

OPAQUE static char *map(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(memory != MAP_FAILED);
    return memory;
}

OPAQUE static void use_stack(int depth)
{
    volatile char frame[1024];

    frame[0] = 0;
    if (depth)
        use_stack(depth - 1);
    frame[1] = frame[0];
}

int main(void)
{
    char *holed = map(8 * MB); /* @holed */
    char *moved = map(2 * MB); /* @small */

    munmap(holed + MB, 3 * MB);
    REQUIRE(mremap(moved, 2 * MB, 11 * MB, MREMAP_MAYMOVE) != MAP_FAILED); /* @remap */
    ALLOCATE(20 * MB);                                                     /* @malloc */
    sbrk(3 * MB);                                                          /* @break */
    sbrk(-MB);
    use_stack(2048);
    munmap(map(MB), MB);
    return 0;
}
