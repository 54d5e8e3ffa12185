/* Prints what comes of requests that are empty, too large or malformed. */
#include "testing.h"

#include <cerrno>
#include <cstdint>
#include <malloc.h>
#include <new>

#define SHOW(call)                                                                                 \
    do {                                                                                           \
        errno = 0;                                                                                 \
        void *volatile result = (call);                                                            \
        printf("%s: %s, errno %d\n", #call, result ? "block" : "null", errno);                     \
    } while (0)

int main(int count, char **)
{
    volatile size_t none = 0;
    volatile size_t all = SIZE_MAX;
    volatile size_t half = SIZE_MAX / 2;
    void *block = malloc(10);
    void *other = nullptr;

    SHOW(malloc(none));
    SHOW(calloc(none, 5));
    SHOW(memalign(64, none));
    SHOW(memalign(none, 5));
    SHOW(malloc(all));
    SHOW(malloc(half + 1));
    SHOW(calloc(half, 4));
    SHOW(calloc(all, 1));
    SHOW(memalign(64, all));
    SHOW(reallocarray(block, half, 4));
    SHOW(realloc(block, none));
    SHOW(operator new(all, std::nothrow));
    printf("%d\n", posix_memalign(&other, 3, 10));
    printf("%d\n", posix_memalign(&other, none, 10));
    printf("%d\n", posix_memalign(&other, 64, all));
    printf("%d %zu\n", other != nullptr, malloc_usable_size(nullptr));
    fflush(stdout);
    if (count > 1)
        USE(operator new(all));
    return 0;
}
