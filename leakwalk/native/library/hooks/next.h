/* The functions that the program would call without us, to which the wrappers forward. */
#pragma once

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "native/shared/counters.h"

/* What the library offers to the program. All else in it is hidden. */
#define EXPORTED __attribute__((visibility("default")))

/* Those that dlsym may call, itself or through the allocator, are found first. */
// clang-format off
#define EACH_NEXT(X) \
    X(syscall) X(free) X(calloc) X(realloc) X(malloc) X(mmap) X(mmap64) X(munmap) X(mremap) \
    X(mprotect) X(memalign) X(posix_memalign) X(aligned_alloc) X(valloc) X(pvalloc) \
    X(malloc_usable_size)
// clang-format on

typedef struct {
#define FIELD(name) typeof(name) *name;
    EACH_NEXT(FIELD)
#undef FIELD
    bool is_complete;
} Next;

extern Next next;

/* The object that has the program's malloc. */
extern struct ProgramAllocator {
    Addr start, end, first_break;
    bool is_glibc;
} program_allocator;

static inline bool is_in_allocator(Addr address)
{
    return address - program_allocator.start < program_allocator.end - program_allocator.start;
}

/* Is called once, when they have been found. */
void next_on_found(void);

/* The first call of any wrapper finds them all. While that goes on, some are NULL. */
void next_find(void);

static inline void next_ensure(void)
{
    if (UNLIKELY(!__atomic_load_n(&next.is_complete, __ATOMIC_ACQUIRE)))
        next_find();
}

#define NEXT(name) (next_ensure(), next.name)

/* Any other wrapper has an entry of its own, which the linker gathers with the rest. */
typedef struct {
    const char *name;
    void *function; /* NULL if this C library lacks it. */
} Original;

#define ORIGINAL(name)                                                                             \
    static Original original_##name __attribute__((section("originals"), used)) = {#name, NULL}

static inline void *original_of(const Original *original)
{
    next_ensure();
    return original->function;
}

/* For a function whose type is declared. */
#define ORIGINAL_OF(name) ((typeof(name) *)original_of(&original_##name))

/* On every target, a function of up to six words can be forwarded as if it had six, and a result of
 * up to a word as if it were a word. So a wrapper need know only what it looks at. */
#define WORDS long a, long b, long c, long d, long e, long f
#define PASS_WORDS a, b, c, d, e, f

typedef long (*WordFunction)(WORDS);

/* Fails with ENOSYS where the C library has no such function. */
WordFunction word_function_of(const Original *original);

/* Defines the wrapper of a function, which gives the value of `result`. That can use the arguments
 * `a` to `f`, and `original`. */
#define WRAP(name, result)                                                                         \
    static Original original_##name __attribute__((section("originals"), used)) = {#name, NULL};   \
    EXPORTED long wrap_##name(WORDS) __asm__(#name);                                               \
    long wrap_##name(WORDS)                                                                        \
    {                                                                                              \
        WordFunction original = word_function_of(&original_##name);                                \
                                                                                                   \
        return result;                                                                             \
    }
