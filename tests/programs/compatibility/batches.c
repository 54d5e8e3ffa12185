/* An allocator that hands out three blocks of 64 bytes at once, and keeps 999 bytes for itself. */
#include "testing.h"

static void *arena[3][64];
void *batch, *books;

OPAQUE void *take_batch(size_t size)
{
    USE(size);
    arena[0][0] = arena[1];
    arena[1][0] = arena[2];
    return arena[0];
}

OPAQUE void keep_books(void)
{
    books = malloc(999);
}

int main(void)
{
    keep_books();
    batch = take_batch(64);
    return 0;
}
