/* Keeps a block of 16 bytes from each of 131,072 stacks, and one of a megabyte from main. */
#include "testing.h"

static void *kept[1 << 17];
static size_t count;

OPAQUE static void go_left(int depth);
OPAQUE static void go_right(int depth);

INLINED void descend(int depth)
{
    if (depth == 0) {
        kept[count++] = malloc(16); /* @leaf */
        USE(kept);
        return;
    }
    go_left(depth - 1);
    go_right(depth - 1);
    AFTERWARDS();
}

static void go_left(int depth)
{
    descend(depth);
}

static void go_right(int depth)
{
    descend(depth);
}

int main(void)
{
    ALLOCATE(1 << 20); /* @main */
    descend(17);
    return 0;
}
