/* What mixed_stress.c loads and unloads. */
#include "testing.h"

void *allocate(void)
{
    static __thread size_t calls;
    void *block = malloc(100 + calls++);

    AFTERWARDS();
    return block;
}
