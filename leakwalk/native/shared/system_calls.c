#include "native/shared/system_calls.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <time.h>

long (*libc_syscall)(long number, ...) = syscall;

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    int programs_errno = errno;
    long result = libc_syscall(number, a, b, c, d, e, f);

    if (result == -1)
        result = -errno;
    errno = programs_errno;
    return result;
}

unsigned coarse_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (unsigned)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void futex_wait(uint32_t *word, uint32_t value, unsigned milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};

    SYSTEM_CALL(futex, word, FUTEX_WAIT, value, &limit);
}

void futex_wake(uint32_t *word)
{
    SYSTEM_CALL(futex, word, FUTEX_WAKE, INT_MAX);
}
