/* Loses 500 bytes in a thread's first function, and 900 in main. */
#include "testing.h"

#include <pthread.h>

OPAQUE void *in_thread(void *unused)
{
    USE(malloc(500));
    return unused;
}

int main(void)
{
    pthread_t thread;

    USE(malloc(900));
    REQUIRE(pthread_create(&thread, NULL, in_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    return 0;
}
