/* Makes every client request. With RELEASED_NUMBERS it does so as a program that was compiled with
 * the first release's leakwalk.h does. Each file that it asks for holds the sizes named there. */
#include "testing.h"

#include <valgrind/valgrind.h>

#ifdef RELEASED_NUMBERS
#define LEAKWALK_SNAPSHOT(file) VALGRIND_DO_CLIENT_REQUEST_EXPR(0, 0x4c570000, file, 0, 0, 0, 0)
#define LEAKWALK_MARK(name) VALGRIND_DO_CLIENT_REQUEST_EXPR(0, 0x4c570001, name, 0, 0, 0, 0)
#else
#include <leakwalk.h>
#endif

static char arena[8][1024];
static char pool, moved_pool, other_pool;

OPAQUE static void malloc_like(void)
{
    VALGRIND_MALLOCLIKE_BLOCK(arena[0], 101, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(arena[1], 102, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(arena[2], 103, 0, 0);
    VALGRIND_RESIZEINPLACE_BLOCK(arena[1], 102, 202, 0);
    VALGRIND_FREELIKE_BLOCK(arena[2], 0);
    REQUIRE(LEAKWALK_SNAPSHOT("malloc-like.ms") == 1); /* 101 and 202 */
    VALGRIND_FREELIKE_BLOCK(arena[0], 0);
    VALGRIND_FREELIKE_BLOCK(arena[1], 0);
}

OPAQUE static void pools(void)
{
    VALGRIND_CREATE_MEMPOOL(&pool, 0, 0);
    VALGRIND_CREATE_MEMPOOL_EXT(&other_pool, 0, 0, 0);
    VALGRIND_MEMPOOL_ALLOC(&pool, arena[3], 301);
    VALGRIND_MEMPOOL_ALLOC(&pool, arena[4], 302);
    VALGRIND_MEMPOOL_ALLOC(&pool, arena[5], 303);
    VALGRIND_MEMPOOL_ALLOC(&pool, arena[6], 304);
    VALGRIND_MEMPOOL_ALLOC(&other_pool, arena[7], 305);
    VALGRIND_MEMPOOL_FREE(&pool, arena[4]);
    VALGRIND_MEMPOOL_CHANGE(&pool, arena[3], arena[3], 401);
    VALGRIND_MEMPOOL_TRIM(&pool, arena[3], 2 * sizeof arena[0] + 53);
    REQUIRE(LEAKWALK_SNAPSHOT("pools.ms") == 1); /* 401, 53 and 305 */

    VALGRIND_MOVE_MEMPOOL(&pool, &moved_pool);
    REQUIRE(!VALGRIND_MEMPOOL_EXISTS(&pool) && VALGRIND_MEMPOOL_EXISTS(&moved_pool));
    VALGRIND_DESTROY_MEMPOOL(&moved_pool);
    REQUIRE(!VALGRIND_MEMPOOL_EXISTS(&moved_pool) && VALGRIND_MEMPOOL_EXISTS(&other_pool));
    REQUIRE(LEAKWALK_SNAPSHOT(NULL) == 1); /* 305 */
}

OPAQUE static void marks(void)
{
    REQUIRE(LEAKWALK_MARK("named") == 1);
    ALLOCATE(5001); /* @early */
    REQUIRE(LEAKWALK_MARK(NULL) == 1);
    ALLOCATE(5002); /* @late */
    VALGRIND_MONITOR_COMMAND("growth named");
    VALGRIND_PRINTF("And since the other:\n");
    VALGRIND_MONITOR_COMMAND("growth default");
}

int main(void)
{
    malloc_like();
    pools();
    marks();
    REQUIRE(LEAKWALK_SNAPSHOT("missing/folder") == 0);
    return 0;
}
