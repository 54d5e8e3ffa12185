/* Keeps a block of 16 bytes from each of 131,072 stacks, and one of a megabyte from main. Then it
 * sets as many marks as its argument says. ROUNDS gives each stack more blocks. */
#include "testing.h"

#include <leakwalk.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif

static void *kept[ROUNDS << 17];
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

int main(int argument_count, char **arguments)
{
    ALLOCATE(1 << 20); /* @main */
    while (count < ROUNDS << 17)
        descend(17);
    for (long mark = argument_count > 1 ? strtol(arguments[1], NULL, 10) : 0; mark > 0; mark--) {
        char name[24];

        snprintf(name, sizeof name, "mark%ld", mark);
        LEAKWALK_MARK(name);
    }
    return 0;
}
