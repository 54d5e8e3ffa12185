/* forks N: a parent with eight idle threads forks N children in turn. Each has a few blocks. */
#include "testing.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8 };

static pthread_barrier_t meeting;

static void *idle(void *unused)
{
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];

    REQUIRE(count == 2);
    pthread_barrier_init(&meeting, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, idle, NULL) == 0);
    pthread_barrier_wait(&meeting);
    for (long left = strtol(arguments[1], NULL, 10); left > 0; left--) {
        int status;
        pid_t child = fork();

        if (child == 0) {
            ALLOCATE(1000);
            exit(0);
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    pthread_barrier_wait(&meeting);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
