/* The library makes its system calls itself, since it stands in for the C library's functions, and
 * those may set errno or cancel the thread. docs/native.md lists the calls. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/types.h"

/* Gives the result, or an errno negated. It leaves errno alone. */
#define SYSTEM_CALL(name, ...) SYSTEM_CALL_OF_SIX(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_OF_SIX(number, a, b, c, d, e, f, ...)                                          \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* We stand in for `syscall` too, so whoever finds the original stores it here. */
extern long (*libc_syscall)(long number, ...);

long system_call(long number, long a, long b, long c, long d, long e, long f);

static inline bool is_failure(long result)
{
    return (unsigned long)result > -4096UL;
}

/* From any fixed moment. It may wrap. */
unsigned coarse_milliseconds(void);

/* On a word that another process may share. The first returns at once unless the word has the
 * value, and may return early. */
void futex_wait(uint32_t *word, uint32_t value, unsigned milliseconds);
void futex_wake(uint32_t *word);
