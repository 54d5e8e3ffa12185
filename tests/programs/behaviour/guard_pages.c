/* Keeps pointers to pages of its blocks that cannot be read, as a coroutine's stack has. */
#include "testing.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page;
static char *volatile whole, *volatile limit;

OPAQUE static char *new_guarded(void)
{
    char *block = valloc(3 * page);

    whole = block;
    REQUIRE(mprotect(block + page, page, PROT_NONE) == 0);
    return block + page;
}

OPAQUE static void point_at(char *place)
{
    limit = place;
    limit = NULL;
}

/* The guard goes over a pointer to a block that is freed next. */
OPAQUE static void guard_and_free(void *volatile *holder)
{
    void *part = *holder;

    REQUIRE(mprotect((void *)holder, page, PROT_NONE) == 0);
    free(part);
}

int main(void)
{
    page = getpagesize();
    char *guard = new_guarded();

    point_at(guard);
    point_at(guard + 64);
    point_at(guard - sizeof(void *));
    ((void **)guard)[-2] = ((void **)guard)[-1] = guard;
    point_at(guard - sizeof(void *));
    free(whole);

    void *volatile *holder = valloc(page);

    *holder = malloc(20);
    guard_and_free(holder);
    free((void *)holder);
    return 0;
}
