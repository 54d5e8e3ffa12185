/* A long-lived APR pool that grows, while others are cleared and destroyed with their sub-pools. */
#include "testing.h"

#include <apr_general.h>
#include <apr_pools.h>
#include <apr_strings.h>

static apr_pool_t *server;

static apr_status_t release(void *block)
{
    free(block);
    return APR_SUCCESS;
}

OPAQUE static void serve(apr_pool_t *connection, int number)
{
    apr_pool_t *request;
    apr_pool_t *step;

    apr_pool_create(&request, connection);
    apr_pool_create(&step, request);
    USE(apr_palloc(connection, 300));
    USE(apr_palloc(request, 500));
    USE(apr_palloc(step, 70000));
    USE(apr_palloc(server, 30));               /* @kept */
    USE(apr_pstrdup(server, "ten bytes"));     /* @copied */
    USE(apr_psprintf(server, "%06d", number)); /* @printed */
    apr_pool_clear(connection);
}

/* Only the pool leads to these two. */
OPAQUE static void hand_over(void)
{
    void **holder = apr_palloc(server, sizeof *holder);

    *holder = malloc(5001);                                            /* @behind */
    apr_pool_cleanup_register(server, malloc(5002), release, release); /* @registered */
}

int main(void)
{
    apr_pool_t *connection;

    apr_initialize();
    apr_pool_create(&server, NULL);       /* @server */
    apr_pool_create(&connection, server); /* @created */
    for (int number = 0; number < 100; number++)
        serve(connection, number);
    hand_over();
    wipe_stack();
    return 0;
}
