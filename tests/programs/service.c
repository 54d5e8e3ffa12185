/* A threaded service that does what each line of its input says, and answers with a line:
 *
 *   leak N    keeps N blocks of 1000 bytes     cache N   keeps N blocks of 300 bytes
 *   drop      frees the cache                  map N     maps and touches N bytes
 *   churn N   N allocations, all freed         request   uses leakwalk.h
 *   sleep     sleeps for two seconds           block     blocks SIGUSR2
 *   sigwait   waits for any signal             signals   tells how many SIGUSR2 it handled
 *
 * With the argument "poll" no thread sleeps for long. Under qemu-user, Valgrind cannot end a
 * process while one does. */
#define _GNU_SOURCE
#include "testing.h"

#include <leakwalk.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_barrier_t started;
static void *cached[10000];
static int cached_count;
static int sleep_ms = -1;
static volatile sig_atomic_t signals_seen;

OPAQUE static void wait_for_work(void)
{
    pthread_barrier_wait(&started);
    for (;;)
        poll(NULL, 0, sleep_ms);
}

static void block_signal(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void *worker(void *name)
{
    block_signal(SIGUSR2);
    block_signal(SIGHUP); /* It is for sigwait, and would kill the process if it came here. */
    pthread_setname_np(pthread_self(), name);
    ALLOCATE(strcmp(name, "reader") == 0 ? 7000 : 9000);
    if (strcmp(name, "brief") != 0)
        wait_for_work();
    return NULL;
}

OPAQUE static void *leak(long count)
{
    void *block = NULL;

    while (count-- > 0) {
        block = malloc(1000); /* @leak */
        USE(block);
    }
    return block;
}

OPAQUE static void cache(long count)
{
    while (count-- > 0)
        cached[cached_count++] = malloc(300); /* @cache */
}

OPAQUE static void map(size_t bytes)
{
    int access = PROT_READ | PROT_WRITE;
    void *memory = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @map */

    memset(memory, 1, bytes);
    AFTERWARDS();
}

OPAQUE static void churn(long count)
{
    static void *ring[1024];

    for (long i = 0; i < count; i++) {
        free(ring[i % 1024]);
        ring[i % 1024] = malloc(16 + i % 197);
    }
}

static void count_signal(int signal)
{
    signals_seen += signal == SIGUSR2;
}

static int wait_for_signal(void)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return sigwaitinfo(&all, NULL);
}

OPAQUE static long obey(const char *command, long number)
{
    if (strcmp(command, "leak") == 0)
        return (long)leak(number);
    if (strcmp(command, "sleep") == 0)
        return poll(NULL, 0, 2000);
    if (strcmp(command, "sigwait") == 0)
        return wait_for_signal();
    if (strcmp(command, "request") == 0)
        return LEAKWALK_MARK("asked") + LEAKWALK_SNAPSHOT("asked.ms") + LEAKWALK_SNAPSHOT(NULL);
    if (strcmp(command, "handle") == 0)
        sigaction(SIGUSR2, &(struct sigaction){.sa_handler = count_signal}, NULL);
    if (strcmp(command, "block") == 0)
        block_signal(SIGUSR2);
    if (strcmp(command, "cache") == 0)
        cache(number);
    if (strcmp(command, "map") == 0)
        map(number);
    if (strcmp(command, "churn") == 0)
        churn(number);
    while (strcmp(command, "drop") == 0 && cached_count > 0)
        free(cached[--cached_count]);
    return signals_seen;
}

int main(int count, char **arguments)
{
    struct pollfd input = {.events = POLLIN};
    pthread_t thread;
    char line[100];

    (void)arguments;
    sleep_ms = count > 1 ? 20 : -1;
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&thread, NULL, worker, "brief");
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, worker, "reader");
    pthread_barrier_wait(&started);
    setlinebuf(stdout);
    puts("ready");
    for (;;) {
        while (count > 1 && poll(&input, 1, 1) == 0)
            ;
        if (!fgets(line, sizeof line, stdin))
            return ferror(stdin);
        char *end = line + strcspn(line, " \n");
        *end = '\0';
        printf("%lu\n", obey(line, strtol(end + 1, NULL, 10)));
    }
}
