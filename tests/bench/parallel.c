/* Jobs for the native recorder: parallel churn THREADS, or parallel pause MEGABYTES */
#include "testing.h"

#include <leakwalk.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ALLOCATIONS = 30 * 1000 * 1000, MOST_THREADS = 64 };

void *list;
static int is_done;

static void *churn(void *count)
{
    void *ring[256] = {0};

    for (long i = 0; i < (long)count; i++) {
        free(ring[i % 256]);
        ring[i % 256] = malloc(16 + (i * 8 & 127));
    }
    USE(ring);
    return NULL;
}

static void share_churn(long count)
{
    pthread_t threads[MOST_THREADS];

    REQUIRE(count <= MOST_THREADS);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, churn, (void *)(ALLOCATIONS / count));
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static double milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Prints the longest time between two of its allocations. */
static void *watch(void *unused)
{
    double longest = 0;

    for (double before = milliseconds(); !__atomic_load_n(&is_done, __ATOMIC_RELAXED);) {
        churn((void *)1);
        usleep(500);

        double now = milliseconds();
        longest = now - before > longest ? now - before : longest;
        before = now;
    }
    printf("%.1f\n", longest);
    return unused;
}

static void measure_pause(long megabytes)
{
    pthread_t watcher;

    for (long i = 0; i < megabytes * 5000; i++) {
        void **node = malloc(200);

        REQUIRE(node);
        *node = list;
        list = node;
    }
    pthread_create(&watcher, NULL, watch, NULL);
    usleep(10000);
    REQUIRE(LEAKWALK_SNAPSHOT(NULL));
    __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    pthread_join(watcher, NULL);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 3);
    (strcmp(arguments[1], "churn") == 0 ? share_churn
                                        : measure_pause)(strtol(arguments[2], NULL, 10));
    return 0;
}
