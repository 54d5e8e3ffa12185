/* A chain of five functions. It is compiled once for each set of flags, with its own VARIANT, and
 * holds 1000 + VARIANT bytes. */
#include "testing.h"

OPAQUE static void five(void)
{
    ALLOCATE(1000 + VARIANT); /* @five */
}

OPAQUE static void four(void)
{
    five(); /* @four */
    AFTERWARDS();
}

OPAQUE static void three(void)
{
    volatile char buffer[300];

    buffer[0] = 0;
    four(); /* @three */
    buffer[1] = buffer[0];
}

OPAQUE static void two(void)
{
    void (*volatile next)(void) = three;

    next(); /* @two */
    AFTERWARDS();
}

OPAQUE static void one(void)
{
    two(); /* @one */
    AFTERWARDS();
}

extern void (*chains[])(void);

__attribute__((constructor)) static void enlist(void)
{
    chains[VARIANT] = one;
}
