/* What a generated program needs to call an allocator's functions, one CALL to a line.
 *
 * The arguments may use `old`, a block of `asked` bytes; `size` and `half`; `heap` and `theap`; and
 * the places `result` and `usable`. The kind says what is done with the result. */
#pragma once

#include "testing.h"

#include <cstring>

#ifdef MIMALLOC_3
extern "C" void *allocate(size_t size) __asm__("mi_malloc");
extern "C" void *default_heap() __asm__("mi_heap_main");
extern "C" void *mi_theap_get_default();
#else
extern "C" void *allocate(size_t size) __asm__(PREFIX "malloc");
extern "C" __attribute__((weak)) void *default_heap() __asm__("mi_heap_get_default");
#endif

static void *held[1000], *latest;

static char *text(size_t size)
{
    static char letters[2000];

    memset(letters, 0, sizeof letters);
    return (char *)memset(letters, 'x', size - 1);
}

static const char *variable(size_t size)
{
    static char setting[2000];

    sprintf(setting, "NAME=%s", text(size));
    putenv(setting);
    return "NAME";
}

#define MALLOC(bytes) allocate(bytes)
#define old (latest = MALLOC(asked))
#define heap default_heap()
#define theap mi_theap_get_default()

/* The only pointer to 8 more bytes goes in the last word that the program may use. */
#define FILL(block, bytes) (((void **)((char *)(block) + (bytes)))[-1] = MALLOC(8))

#define KIND_new(keep, call) keep = (void *)call
#define KIND_root(keep, call) keep = (void *)call
#define KIND_out(keep, call)                                                                       \
    REQUIRE((int)call == 0);                                                                       \
    keep = result
#define KIND_gone(keep, call) call
#define KIND_paged(keep, call)                                                                     \
    keep = (void *)call;                                                                           \
    FILL(keep, 4096)
#define KIND_told(keep, call)                                                                      \
    keep = (void *)call;                                                                           \
    FILL(keep, usable)
#define KIND_in_place(keep, call)                                                                  \
    REQUIRE(call);                                                                                 \
    keep = latest
#define KIND_room(keep, call)                                                                      \
    usable = call;                                                                                 \
    keep = latest ?: old;                                                                          \
    REQUIRE(usable >= asked + 16);                                                                 \
    FILL(keep, usable)

#define CALL(kind, number, symbol, asked_bytes, size_bytes, ...)                                   \
    extern "C" size_t function_##number(...) __asm__(symbol);                                      \
    __attribute__((constructor)) static void call_##number()                                       \
    {                                                                                              \
        size_t asked = asked_bytes, size = size_bytes, half = size / 2, usable;                    \
        void *result;                                                                              \
        latest = NULL;                                                                             \
        KIND_##kind(held[number], function_##number(__VA_ARGS__));                                 \
    }

OPAQUE static void lose()
{
    USE(allocate(777));
}

int main()
{
    lose();
    return 0;
}
