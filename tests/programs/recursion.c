/* recursion deep N: 7001 bytes under N calls.  recursion tail N: 7001 bytes after N tail calls.
 * recursion parse N: N blocks of 1 byte, each under its own random path of 40 calls. */
#include "testing.h"

#include <string.h>

OPAQUE static void innermost(size_t size)
{
    ALLOCATE(size);
}

OPAQUE static void descend(long depth)
{
    if (depth)
        descend(depth - 1);
    else
        innermost(7001);
    AFTERWARDS();
}

OPAQUE static void bounce(long count)
{
    static void (*volatile again)(long) = bounce;

    if (count)
        again(count - 1);
    else
        descend(0);
}

static unsigned state = 1;

OPAQUE static void parse_value(int depth);

OPAQUE static void parse_list(int depth)
{
    parse_value(depth - 1);
    AFTERWARDS();
}

OPAQUE static void parse_map(int depth)
{
    parse_value(depth - 1);
    AFTERWARDS();
}

OPAQUE static void parse_value(int depth)
{
    state = state * 1103515245 + 12345;
    if (depth == 0)
        innermost(1);
    else
        (state >> 24 & 1 ? parse_list : parse_map)(depth);
    AFTERWARDS();
}

int main(int count, char **arguments)
{
    REQUIRE(count == 3);
    long number = strtol(arguments[2], NULL, 10);

    if (strcmp(arguments[1], "deep") == 0)
        descend(number);
    else if (strcmp(arguments[1], "tail") == 0)
        bounce(number);
    else
        while (number-- > 0)
            parse_value(20);
    return 0;
}
