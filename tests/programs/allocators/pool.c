/* A pool allocator of the program's own, with an interface of every shape. Its chunks come from
 * malloc, mmap or a static array, as its argument says. With REQUESTS it describes itself. */
#include "testing.h"

#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

#ifndef REQUESTS
#define REQUESTS 0
#endif
#ifdef __i386__
#define REGPARM __attribute__((regparm(3)))
#define FASTCALL __attribute__((fastcall))
#else
#define REGPARM
#define FASTCALL
#endif

enum { CHUNK = 1 << 20, GAP = 16 };

typedef struct {
    char *next, *chunk;
} Pool;

static const char *source;
static jmp_buf too_large;
void *held[8];

OPAQUE static char *new_chunk(void)
{
    static char array[2][CHUNK];
    static int used;

    if (strcmp(source, "static") == 0)
        return array[used++];
    if (strcmp(source, "mmap") == 0)
        return mmap(NULL, CHUNK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return malloc(CHUNK);
}

OPAQUE void *pool_get(Pool *pool, size_t size)
{
    if (size > CHUNK)
        longjmp(too_large, 1);
    if (!pool->chunk)
        pool->next = (pool->chunk = new_chunk()) + GAP;
    char *block = pool->next;
    pool->next += (size + 2 * GAP) & -GAP;
    *(void **)pool->chunk = block; /* The allocator's own pointers hold nothing. */
    if (REQUESTS)
        VALGRIND_MEMPOOL_ALLOC(pool, block, size);
    return block;
}

OPAQUE void pool_put(Pool *pool, void *block)
{
    if (REQUESTS)
        VALGRIND_MEMPOOL_FREE(pool, block);
    USE(pool == block);
}

OPAQUE void pool_destroy(Pool *pool)
{
    if (REQUESTS)
        VALGRIND_DESTROY_MEMPOOL(pool);
    pool->next = NULL;
}

OPAQUE REGPARM void *pool_get_zeroed(size_t count, Pool *pool, size_t size)
{
    return memset(pool_get(pool, count * size), 0, count * size);
}

OPAQUE FASTCALL void pool_resize(void **block, size_t size, Pool *pool)
{
    void *moved = pool_get(pool, size);

    pool_put(pool, *block);
    *block = moved;
}

OPAQUE int pool_get_into(long a, long b, long c, long d, long e, long f, long g, Pool *pool,
                         void **result, size_t size)
{
    *result = pool_get(pool, size);
    return (int)(a + b + c + d + e + f + g);
}

OPAQUE static void *by_tail_jump(Pool *pool, size_t size)
{
    return pool_get(pool, size);
}

OPAQUE static void use(Pool *lasting, Pool *brief)
{
    held[0] = pool_get(lasting, 101);
    held[1] = pool_get_zeroed(51, lasting, 2);
    held[2] = pool_get(lasting, 1);
    pool_resize(&held[2], 103, lasting);
    pool_get_into(0, 0, 0, 0, 0, 0, 0, lasting, &held[3], 104);
    if (!setjmp(too_large))
        pool_get(lasting, 2 * CHUNK);
    held[4] = by_tail_jump(lasting, 105);
    pool_put(lasting, pool_get(lasting, 2));
    held[5] = pool_get(brief, 5000);
    pool_destroy(brief);
    USE(pool_get(lasting, 106)); /* Lost. */
}

int main(int count, char **arguments)
{
    static Pool lasting, brief;

    REQUIRE(count == 2);
    source = arguments[1];
    VALGRIND_CREATE_MEMPOOL(&lasting, 0, 0);
    VALGRIND_CREATE_MEMPOOL(&brief, 0, 0);
    use(&lasting, &brief);
    if (REQUESTS) {
        VALGRIND_MOVE_MEMPOOL(&lasting, &count);
        REQUIRE(VALGRIND_MEMPOOL_EXISTS(&count) && !VALGRIND_MEMPOOL_EXISTS(&lasting));
        VALGRIND_MEMPOOL_CHANGE(&count, held[0], held[0], 100);
        VALGRIND_MEMPOOL_TRIM(&count, (char *)held[0] + 1, CHUNK);
    }
    return 0;
}
