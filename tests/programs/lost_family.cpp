/* Loses a block from each allocation function, each in a function of its own. */
#include "testing.h"

#include <cstring>
#include <malloc.h>
#include <new>

static void *volatile nothing;
static const auto wide = std::align_val_t(64);

static void *aligned(size_t size)
{
    void *block;

    REQUIRE(posix_memalign(&block, 64, size) == 0);
    return block;
}

#define FAMILY(X)                                                                                  \
    X(malloc, malloc(101))                                                                         \
    X(calloc, calloc(2, 51))                                                                       \
    X(first_realloc, realloc(nothing, 103))                                                        \
    X(realloc, realloc(malloc(1), 104))                                                            \
    X(first_reallocarray, reallocarray(nothing, 5, 21))                                            \
    X(reallocarray, reallocarray(malloc(1), 2, 53))                                                \
    X(memalign, memalign(64, 107))                                                                 \
    X(posix_memalign, aligned(108))                                                                \
    X(valloc, valloc(109))                                                                         \
    X(aligned_alloc, aligned_alloc(64, 128))                                                       \
    X(strdup, strdup("eleven long"))                                                               \
    X(empty, malloc(0))                                                                            \
    X(new, operator new(111))                                                                      \
    X(array, operator new[](112))                                                                  \
    X(nothrow_new, operator new(113, std::nothrow))                                                \
    X(nothrow_array, operator new[](114, std::nothrow))                                            \
    X(aligned_new, operator new(192, wide))                                                        \
    X(aligned_array, operator new[](256, wide))                                                    \
    X(aligned_nothrow_new, operator new(320, wide, std::nothrow))                                  \
    X(aligned_nothrow_array, operator new[](384, wide, std::nothrow))

#define DEFINE(name, call)                                                                         \
    OPAQUE void lose_##name()                                                                      \
    {                                                                                              \
        USE(call);                                                                                 \
    }
#define CALL(name, call) lose_##name();

FAMILY(DEFINE)

int main()
{
    FAMILY(CALL)
    ALLOCATE(1); /* Takes the last block's place in the registers. */
    return 0;
}
