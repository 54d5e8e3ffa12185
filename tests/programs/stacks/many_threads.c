/* Two waves of 400 threads, all alive at once. Each keeps 10 bytes in the first wave, and 1000 in
 * the second, which has the same thread numbers and stacks. The first wave never returns. */
#include "testing.h"

#include <pthread.h>

enum { THREADS = 400 };

static pthread_barrier_t all_started;

OPAQUE static void wait_and_allocate(size_t size)
{
    pthread_barrier_wait(&all_started);
    ALLOCATE(size);
    if (size == 10)
        pthread_exit(NULL);
}

static void *first_wave(void *unused)
{
    wait_and_allocate(10);
    return unused;
}

static void *second_wave(void *unused)
{
    wait_and_allocate(1000);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 * 1024);
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < THREADS; i++)
            REQUIRE(!pthread_create(&threads[i], &small, wave ? second_wave : first_wave, NULL));
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
