/* Loses four blocks from one line, by stacks that first differ in their third, fourth or fifth
 * frame, and keeps a fifth by a pointer into it. */
#include "testing.h"

static char *volatile inside;

OPAQUE static void second(int size)
{
    ALLOCATE(size);
}

OPAQUE static void third(int size)
{
    second(size);
    AFTERWARDS();
}

OPAQUE static void fourth(int size)
{
    third(size);
    AFTERWARDS();
}

int main(void)
{
    second(100);
    third(200);
    fourth(400);
    fourth(800);
    char *block = calloc(1, 50);
    inside = block + 20;
    return 0;
}
