/* Built with -fstack-clash-protection, it touches the stack ever further down: on ARM, below the
 * stack pointer. It prints how deep it went. With an argument, it goes on until it overflows. */
#include "testing.h"

#include <limits.h>

OPAQUE static unsigned descend(unsigned left)
{
    volatile char frame[20000];

    frame[0] = 1;
    return left ? descend(left - 1) + frame[0] : 0;
}

int main(int count, char **arguments)
{
    (void)arguments;
    printf("%u\n", descend(count > 1 ? UINT_MAX : 300));
}
