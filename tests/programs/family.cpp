/* Every way to allocate. Each block that is kept has a size of its own, and main calls for it. */
#include "testing.h"

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <malloc.h>
#include <new>
#include <unistd.h>

static void *volatile nothing;
static volatile size_t odd_alignment = 48;

OPAQUE static void *aligned(void *block, size_t alignment)
{
    REQUIRE(block && (uintptr_t)block % alignment == 0);
    return block;
}

OPAQUE static void check_contents()
{
    for (size_t size = 1; size < 3000000; size += size / 2 + 1) {
        auto *block = (unsigned char *)malloc(size);
        size_t usable = malloc_usable_size(block);

        REQUIRE(usable >= size);
        memset(block, 0xa5, usable);
        block = (unsigned char *)realloc(block, usable + size);
        REQUIRE(block[0] == 0xa5 && block[usable - 1] == 0xa5);
        block = (unsigned char *)realloc(block, size / 2 + 1);
        REQUIRE(block[size / 2] == 0xa5);
        free(block);

        block = (unsigned char *)calloc(size, 1);
        USE(block);
        REQUIRE(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        free(block);
    }
}

OPAQUE static void free_every_way()
{
    const auto wide = std::align_val_t(256);

    operator delete(operator new(1));
    operator delete(operator new(2), 2);
    operator delete(operator new(3, std::nothrow), std::nothrow);
    operator delete(operator new(4, wide), wide);
    operator delete(operator new(5, wide), 5, wide);
    operator delete(operator new(6, wide, std::nothrow), wide, std::nothrow);
    operator delete[](operator new[](7));
    operator delete[](operator new[](8), 8);
    operator delete[](operator new[](9, std::nothrow), std::nothrow);
    operator delete[](operator new[](10, wide), wide);
    operator delete[](operator new[](11, wide), 11, wide);
    operator delete[](operator new[](12, wide, std::nothrow), wide, std::nothrow);
    free(nothing);
    REQUIRE(!realloc(malloc(13), 0));
    REQUIRE(!reallocarray(malloc(14), 0, 1));
}

int main()
{
    const auto wide = std::align_val_t(512);
    void *block;

    check_contents();
    free_every_way();
    USE(malloc(101));
    USE(calloc(51, 2));
    USE(realloc(nothing, 103));
    USE(realloc(malloc(1), 104));
    USE(reallocarray(malloc(1), 21, 5));
    aligned(memalign(64, 106), 64);
    aligned(memalign(odd_alignment, 107), 64);
    aligned(memalign(1 << 20, 108), 1 << 20);
    aligned(aligned_alloc(128, 128), 128);
    REQUIRE(posix_memalign(&block, 8192, 109) == 0 && aligned(block, 8192));
    aligned(valloc(110), getpagesize());
    aligned(pvalloc(111), getpagesize());
    USE(operator new(112));
    USE(operator new[](113));
    USE(operator new(114, std::nothrow));
    USE(operator new[](115, std::nothrow));
    aligned(operator new(116, wide), 512);
    aligned(operator new[](117, wide), 512);
    aligned(operator new(118, wide, std::nothrow), 512);
    aligned(operator new[](119, wide, std::nothrow), 512);
    return 0;
}
