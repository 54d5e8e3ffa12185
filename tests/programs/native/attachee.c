/* attachee WAY: a process to attach to. It waits for each command in the given way, and ends with
 * status 99 if anything disturbs that. A command is one byte, and is answered with one line. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void *kept[8];
static unsigned kept_count;
static void *(*volatile by_pointer)(size_t) = malloc;

static int has_command(void)
{
    return poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) > 0;
}

static void by_epoll(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);

    REQUIRE(epoll_ctl(set, EPOLL_CTL_ADD, 0, &event) == 0 && epoll_wait(set, &event, 1, -1) == 1);
    close(set);
}

static void by_ppoll(void)
{
    sigset_t usual, during, after;

    sigemptyset(&usual);
    sigemptyset(&during);
    sigemptyset(&after);
    sigaddset(&usual, SIGUSR2);
    sigaddset(&during, SIGUSR1);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    REQUIRE(ppoll(&(struct pollfd){0, POLLIN, 0}, 1, NULL, &during) == 1);
    sigprocmask(SIG_SETMASK, NULL, &after);
    for (int number = 1; number < NSIG; number++)
        REQUIRE(sigismember(&after, number) == (number == SIGUSR2));
}

static void by_sleeping(void)
{
    while (!has_command())
        REQUIRE(usleep(100000) == 0);
}

/* It never sleeps, is mostly inside malloc, and has values in errno and in registers. */
static void *churn(void *unused)
{
    while (!has_command()) {
        double sum = 0;

        errno = EDOM;
        for (int round = 0; round < 1000; round++) {
            void *block = malloc(2000 + round);

            USE(block);
            free(block);
            for (int i = 0; i < 20; i++)
                sum += i * 0.5;
        }
        REQUIRE(sum == 95000 && *(volatile int *)&errno == EDOM);
    }
    return unused;
}

static void by_joining(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void handle(int number)
{
    by_epoll();
    USE(number);
}

static void wait_for_command(const char *way)
{
    if (strcmp(way, "epoll") == 0)
        by_epoll();
    else if (strcmp(way, "ppoll") == 0)
        by_ppoll();
    else if (strcmp(way, "sleep") == 0)
        by_sleeping();
    else if (strcmp(way, "churn") == 0)
        churn(NULL);
    else if (strcmp(way, "join") == 0)
        by_joining();
    else if (strcmp(way, "handler") == 0)
        REQUIRE(signal(SIGUSR1, handle) != SIG_ERR && raise(SIGUSR1) == 0);
}

OPAQUE static void allocate(void)
{
    void *passing = malloc(7000); /* @passing */

    kept[kept_count++] = malloc(1000);      /* @direct */
    kept[kept_count++] = by_pointer(2000);  /* @pointer */
    kept[kept_count++] = calloc(30, 100);   /* @lazy */
    kept[kept_count++] = strdup("by libc"); /* @libc */
    USE(kept);
    USE(passing);
    free(passing);
}

static void obey(char command)
{
    int status;

    switch (command) {
    case 'a':
        allocate();
        break;
    case 'f':
        while (kept_count)
            free(kept[--kept_count]);
        break;
    case 'l':
        REQUIRE(dlopen("./plugin.so", RTLD_NOW));
        break;
    case 'c':
        if (fork() == 0) {
            allocate();
            exit(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
        break;
    case 'g':
        REQUIRE(setgid(getgid()) == 0);
        break;
    case 'p':
        REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0);
        break;
    default:
        exit(0);
    }
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* For Yama. */
    USE(free);
    for (char command;; obey(command)) {
        printf("\n");
        fflush(stdout);
        wait_for_command(arguments[1]);
        command = 'q'; /* At the end of the input. */
        REQUIRE(read(0, &command, 1) >= 0);
    }
}
