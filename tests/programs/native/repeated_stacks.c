/* Allocates again and again on stacks that look alike from their top.
 *
 * With "paths", each of 2^DEPTH ways down through frames of one size makes ROUNDS blocks. Their
 * size is FIRST_SIZE plus the way, as a binary number with the outermost turn highest.
 *
 * Otherwise two callers make ROUNDS blocks each, of 100 and of 200 bytes, with one stack pointer.
 * Only a frame pointer tells them apart, since the first's return addresses stay on the stack. */
#include "testing.h"

#include <alloca.h>

enum { ROUNDS = 3, DEPTH = 14, FIRST_SIZE = 1000 };

OPAQUE static void descend(unsigned way, unsigned depth)
{
    if (depth-- == 0) {
        void *block = malloc(FIRST_SIZE + way);

        USE(block);
        free(block);
    } else if (way >> depth & 1) {
        descend(way, depth);
        USE(1);
    } else {
        descend(way, depth);
        USE(0);
    }
}

/* Each comes twice in a row, while it is remembered, and once more when it may not be. */
OPAQUE static unsigned way_in_turn(unsigned turn)
{
    return (turn < 2 << DEPTH ? turn / 2 : turn) * 7919 % (1 << DEPTH);
}

static const char *floor_of_stack;

OPAQUE static void require_same_each_time(long distance)
{
    static long first;

    first = first ?: distance + 1;
    REQUIRE(first == distance + 1);
}

OPAQUE static void allocate_at_floor(size_t size)
{
    const char *first = alloca(1 + size % 2);
    const char *last = alloca(first - floor_of_stack);

    require_same_each_time(last - floor_of_stack);
    USE(last);
    ALLOCATE(size);
}

OPAQUE static void with_large_frame(void)
{
    char area[2000];

    USE(area);
    allocate_at_floor(100);
    AFTERWARDS();
}

OPAQUE static void with_small_frame(void)
{
    allocate_at_floor(200);
    AFTERWARDS();
}

int main(int count, char **arguments)
{
    void (*volatile callers[])(void) = {with_large_frame, with_small_frame};

    (void)arguments;
    floor_of_stack = (char *)__builtin_frame_address(0) - 8000;
    for (volatile unsigned i = 0; count > 1 && i < ROUNDS << DEPTH; i++)
        descend(way_in_turn(i), DEPTH);
    for (volatile unsigned i = 0; count == 1 && i < 2 * ROUNDS; i++)
        callers[i % 2]();
    return 0;
}
