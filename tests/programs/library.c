/* A shared library. NAME is the function that allocates in it. */
#include "testing.h"

OPAQUE static void *NAME(size_t size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

void *library_call(size_t size)
{
    void *block = NAME(size);

    AFTERWARDS();
    return block;
}

void *library_tail_call(size_t size)
{
    return malloc(size);
}
