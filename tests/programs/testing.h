/* Keeps the compiler from changing what a test program means. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif
#define INLINED static inline __attribute__((always_inline))

/* After a call, keeps it from becoming a tail call. */
#define AFTERWARDS() __asm__ volatile("" ::: "memory")

/* Makes an allocation happen although nothing uses it, and keeps two lines from sharing a call. */
#define USE(pointer) __asm__ volatile("" ::"r"(pointer), "i"(__LINE__) : "memory")
#define ALLOCATE(size) USE(malloc(size))

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            exit(99);                                                                              \
        }                                                                                          \
    } while (0)

/* Leaves no stale pointer below the caller's frame. */
OPAQUE __attribute__((unused)) static void wipe_stack(void)
{
    volatile char area[4000];

    for (size_t i = 0; i < sizeof area; i++)
        area[i] = 0;
}
