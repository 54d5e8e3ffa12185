/* A pool whose one chunk moves and shrinks, by realloc or, with an argument, by mremap. Its users
 * keep offsets. With REQUESTS it describes itself.
 *
 * At the end it holds blocks of 101, 102 and 64 bytes, the last cut from 103. The first has the
 * only pointer to 1001 bytes from malloc. */
#define _GNU_SOURCE
#include "testing.h"

#include <sys/mman.h>
#include <valgrind/valgrind.h>

#ifndef REQUESTS
#define REQUESTS 0
#endif

enum { PAGE = 4096, LARGE = 64 * PAGE };

typedef struct {
    char *chunk;
    size_t size;
} Pool;

static int is_mapped;
void *held[4];

OPAQUE static void resize(Pool *pool, size_t size)
{
    int moves = size > pool->size;
    char *old = pool->chunk;

    if (!is_mapped) {
        void *in_the_way = malloc(PAGE);

        pool->chunk = realloc(old, size);
        free(in_the_way);
    } else {
        char *room =
            moves ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                  : old;

        pool->chunk =
            old ? mremap(old, pool->size, size, moves ? MREMAP_MAYMOVE | MREMAP_FIXED : 0, room)
                : room;
    }
    REQUIRE(moves == (pool->chunk != old));
    pool->size = size;
}

OPAQUE void *pool_get(Pool *pool, size_t size, size_t offset)
{
    if (offset + size > pool->size)
        resize(pool, pool->size ? LARGE : PAGE);
    if (REQUESTS)
        VALGRIND_MEMPOOL_ALLOC(pool, pool->chunk + offset, size);
    return pool->chunk + offset;
}

OPAQUE static void use_briefly(void)
{
    Pool pool = {0};

    USE(pool_get(&pool, 201, 16));
    resize(&pool, LARGE);
    USE(pool_get(&pool, 202, PAGE));
    if (is_mapped)
        munmap(pool.chunk, pool.size);
    else
        free(pool.chunk);
}

int main(int count, char **arguments)
{
    static Pool pool;

    is_mapped = count > 1 && *arguments[1];
    void **first = pool_get(&pool, 101, 16);
    *first = malloc(1001);
    held[1] = pool_get(&pool, 102, PAGE);
    held[0] = pool.chunk + 16;
    if (REQUESTS)
        VALGRIND_MEMPOOL_CHANGE(&pool, first, held[0], 101);
    if (!is_mapped) {
        held[2] = pool_get(&pool, 103, LARGE / 2 - 64);
        REQUIRE(!realloc(pool.chunk, (size_t)-count / 2 - PAGE * PAGE));
    } else {
        held[2] = pool_get(&pool, 64, LARGE / 2 - 64);
    }
    USE(pool_get(&pool, 203, LARGE / 2 + PAGE));
    resize(&pool, LARGE / 2);
    use_briefly();
    return 0;
}
