/* Prints what comes of requests that are empty, too large or malformed. */
#include "testing.h"

#include <errno.h>
#include <malloc.h>
#include <stddef.h>
#include <stdint.h>

#define SHOW(call, alignment) (errno = EDOM, show(#call, call, alignment))
#define SHOW_POSIX(alignment, size) show_posix(#alignment ", " #size, alignment, size)

static void show(const char *call, void *block, size_t alignment)
{
    int error = errno;
    void *volatile seen = block;
    const char *outcome = !seen ? "null" : (uintptr_t)seen % alignment ? "misaligned" : "block";

    errno = EDOM;
    free(block);
    REQUIRE(errno == EDOM);
    printf("%s: %s, errno %d\n", call, outcome, error);
}

static void show_posix(const char *arguments, size_t alignment, size_t size)
{
    void *block = NULL;

    errno = EDOM;
    int result = posix_memalign(&block, alignment, size);
    show(arguments, block, alignment ?: 1);
    printf("posix_memalign gave %d\n", result);
}

static void show_each_alignment(size_t size)
{
    const size_t top = SIZE_MAX / 2 + 1;
    const size_t given[] = {0, 1, 2, 3, 4, 8, 24, 48, 4096, 5000, top - 1, top, top + 1, SIZE_MAX};
    const size_t least[] = {1, 1, 2, 4, 4, 8, 32, 64, 4096, 8192, 1, 1, 1, 1};

    for (size_t i = 0; i < sizeof given / sizeof *given; i++) {
        printf("alignment %zu, size %zu\n", given[i], size);
        SHOW(memalign(given[i], size), least[i]);
        SHOW(aligned_alloc(given[i], size), least[i]);
        SHOW_POSIX(given[i], size);
    }
}

static void show_each_call(size_t size)
{
    const size_t usual = _Alignof(max_align_t);

    printf("size %zu\n", size);
    SHOW(malloc(size), usual);
    SHOW(calloc(size, 1), usual);
    SHOW(calloc(4, size), usual);
    SHOW(realloc(NULL, size), usual);
    SHOW(realloc(malloc(10), size), usual);
    SHOW(realloc(malloc(100000), size), usual);
    SHOW(reallocarray(malloc(10), size, 4), usual);
    SHOW(valloc(size), 4096);
#ifdef __GLIBC__
    SHOW(pvalloc(size), 4096);
#endif
}

int main(void)
{
    const size_t sizes[] = {0, 9, SIZE_MAX / 2 + 1, SIZE_MAX - 4096, SIZE_MAX};

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        show_each_call(sizes[i]);
        show_each_alignment(sizes[i]);
    }
    if (sizeof(size_t) == 8) /* Here it is the system that refuses. */
        show_each_call(SIZE_MAX / 16);
    for (size_t size = 1; size < 100; size++) {
        void *volatile kept = malloc(size);

        REQUIRE((uintptr_t)kept % _Alignof(max_align_t) == 0);
    }
    printf("%zu\n", malloc_usable_size(NULL));
    return 0;
}
