/* Mixes the standard functions with an allocator's own, which the build names as OWN_MALLOC and
 * OWN_FREE. Keeps 1001 to 1004 bytes, and loses 1005. */
#include "testing.h"

#include <cstring>
#include <malloc.h>

#ifndef OWN_MALLOC
#define OWN_MALLOC own_malloc
#define OWN_FREE own_free
#endif
extern "C" void *OWN_MALLOC(size_t size, int flags);
extern "C" void OWN_FREE(void *block, int flags);

void *held[4];

OPAQUE static void mix()
{
    free(OWN_MALLOC(50, 0));
    OWN_FREE(malloc(60), 0);
    delete[] new char[70];
    held[0] = OWN_MALLOC(1001, 0);
    held[1] = realloc(OWN_MALLOC(2, 0), 1002);
    held[2] = new char[1003];
    REQUIRE(posix_memalign(&held[3], 64, 1004) == 0 && malloc_usable_size(held[0]) >= 1001);
    USE(calloc(5, 201));
}

int main()
{
    mix();
    return 0;
}
