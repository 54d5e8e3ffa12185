/* Each request's context is freed, but for an object that is stolen and one that is referenced. */
#include "testing.h"

#include <talloc.h>

void *server;

OPAQUE static void serve(int number)
{
    void *request = talloc_new(server);
    void *stolen = talloc_size(request, 200);      /* @stolen */
    void *shared = talloc_zero_size(request, 300); /* @shared */
    USE(talloc_asprintf(stolen, "%06d", number));  /* @child */
    USE(talloc_strdup(request, "gone with it all"));

    talloc_steal(server, stolen);
    REQUIRE(talloc_reference(server, shared));
    talloc_free(request);
}

int main(void)
{
    server = talloc_new(NULL); /* @empty */
    for (int number = 0; number < 100; number++)
        serve(number);
    return 0;
}
