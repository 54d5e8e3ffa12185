/* Functions that leave by a tail call, each with a block of its own size. */
#include "testing.h"

typedef void *(*Source)(size_t);

OPAQUE static void *left(size_t size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

OPAQUE static void *right(size_t size)
{
    void *block = calloc(1, size);

    AFTERWARDS();
    return block;
}

OPAQUE static void *trampoline(size_t size)
{
    return right(size + 1);
}

OPAQUE static void *choose(size_t size)
{
    if (size % 2)
        return left(size);   /* @left */
    return trampoline(size); /* @trampoline */
}

/* No debug info can say which of these two jumps was taken. */
OPAQUE static void *either(Source source, size_t size)
{
    if (source)
        return source(size);
    return left(size + 2);
}

OPAQUE static void *calls_and_leaves(size_t size)
{
    USE(left(size));        /* @calls */
    return right(size + 1); /* @leaves */
}

int main(void)
{
    USE(choose(1001));
    USE(choose(2000));
    USE(either(left, 3000));
    USE(calls_and_leaves(4000));
    return 0;
}
