/* Two pools with nginx's interface, of which one is lost. */
#include "testing.h"

enum { CHUNK = 1000, HEADER = 10 * sizeof(void *) };

void **kept;

OPAQUE void **ngx_create_pool(void)
{
    void **pool = calloc(1, CHUNK);

    REQUIRE(pool);
    return pool;
}

/* The first block is cut from the pool's own chunk, and each later one comes from malloc. */
OPAQUE void *ngx_palloc(void **pool, size_t size)
{
    if (!pool[0])
        return pool[0] = (char *)pool + HEADER;
    return pool[1] = calloc(1, size);
}

OPAQUE void ngx_destroy_pool(void **pool)
{
    free(pool[1]);
    free(pool);
}

OPAQUE static void **fill(size_t size)
{
    void **pool = ngx_create_pool();

    USE(ngx_palloc(pool, size));
    USE(ngx_palloc(pool, 2000));
    return pool;
}

int main(void)
{
    kept = fill(40);
    USE(fill(50));
    ngx_destroy_pool(fill(60));
    wipe_stack();
    return 0;
}
