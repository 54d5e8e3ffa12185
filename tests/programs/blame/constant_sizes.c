/* Wrappers that too few lines use for their sizes alone to show it, with names that say nothing. */
#include "testing.h"

enum { HEADER = 16 };

volatile size_t kind_sizes[] = {48, 112, 176};

OPAQUE void *take(size_t size)
{
    void *block = malloc(size);

    REQUIRE(block);
    return block;
}

OPAQUE void *take_counted(size_t size)
{
    size_t *header = take(HEADER + size);

    *header = size;
    return (char *)header + HEADER;
}

OPAQUE void *take_tagged(int tag, size_t size)
{
    int *block = take_counted(size);

    *block = tag;
    return block;
}

OPAQUE void *new_of_kind(int kind)
{
    int *block = malloc(kind_sizes[kind]); /* @kind */

    *block = kind;
    return block;
}

int main(int count, char **arguments)
{
    (void)arguments;
    USE(take_tagged(1, 40));                  /* @small */
    USE(take_tagged(2, 1000));                /* @large */
    USE(take_tagged(3, 100 + (size_t)count)); /* @varying */
    USE(new_of_kind(1));
    USE(new_of_kind(2));
    return 0;
}
