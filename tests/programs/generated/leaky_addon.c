/* A node addon whose one function loses a block at each call. It declares the little that it needs
 * of Node-API, so that it builds without node's headers. */
#include <stdlib.h>
#include <string.h>

typedef void *Callback(void *environment, void *call);

int napi_create_function(void *environment, const char *name, size_t length, Callback *callback,
                         void *data, void **function);

static void *checksum(void *environment, void *call)
{
    char *volatile scratch = malloc(2000); /* @lost */

    (void)environment, (void)call;
    memset(scratch, 1, 2000);
    return NULL;
}

void *napi_register_module_v1(void *environment, void *exports)
{
    napi_create_function(environment, "checksum", strlen("checksum"), checksum, NULL, &exports);
    return exports;
}
