/* For about two seconds: one line leaks, one fills a cache that levels off, one fills a cache ever
 * more slowly, and one rises and falls. */
#include "testing.h"

#include <time.h>
#include <unistd.h>

static long milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(void)
{
    static void *levelling[300];
    static void *saturating[200];
    static void *queue[50];
    unsigned state = 1;
    long start = milliseconds();

    for (int step = 0; step < 1000; step++) {
        ALLOCATE(100); /* @leak */
        free(levelling[step % 300]);
        levelling[step % 300] = malloc(5000);
        state = state * 1103515245 + 12345;
        if (!saturating[(state >> 16) % 200])
            saturating[(state >> 16) % 200] = malloc(4000);
        for (int i = 0; step % 50 == 0 && i < 50; i++)
            free(queue[i]);
        queue[step % 50] = malloc(3000);
        USE(levelling[0] == saturating[0]);
        usleep(2000);
    }
    printf("%ld\n", 100L * 1000 * 1000 / (milliseconds() - start));
    return 0;
}
