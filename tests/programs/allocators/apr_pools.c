/* Keeps 3000 bytes in one APR pool, after destroying another with its child. */
#include "testing.h"

#include <apr_general.h>
#include <apr_pools.h>

int main(void)
{
    static apr_pool_t *server;
    apr_pool_t *request;
    apr_pool_t *child;

    apr_initialize();
    apr_pool_create(&server, NULL);
    apr_pool_create(&request, server);
    apr_pool_create(&child, request);
    for (int i = 0; i < 100; i++) {
        USE(apr_palloc(server, 30)); /* @kept */
        USE(apr_palloc(request, 500));
        USE(apr_palloc(child, 700));
    }
    apr_pool_destroy(request);
    return 0;
}
