/* What the native recorder must count, and must not disturb: native_cases CASE [ARGUMENT] */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "testing.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <leakwalk.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, SLOTS = 100 };

void *slots[SLOTS], *kept[2000];
static volatile sig_atomic_t children_ended;
static sem_t ready;

__attribute__((constructor)) static void before_main(void)
{
    kept[0] = malloc(1001); /* @before */
}

__attribute__((destructor)) static void after_main(void)
{
    kept[1] = malloc(1002); /* @after */
}

static pthread_t start(void *(*routine)(void *), long argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, (void *)argument) == 0);
    return thread;
}

/* Each thread frees the others' blocks. A negative count is for ever. */
static void *swap_blocks(void *count)
{
    for (long i = 0; i != (long)count; i++) {
        void *block = malloc(100); /* @swap */

        free(__atomic_exchange_n(&slots[i % SLOTS], block, __ATOMIC_ACQ_REL));
        pthread_testcancel();
    }
    return NULL;
}

static void run_threads(long count)
{
    pthread_t threads[WORKERS];

    for (int i = 0; i < WORKERS; i++)
        threads[i] = start(swap_blocks, count);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
}

/* It blocks every signal, and its block is most likely in a register alone. */
static void *sleep_with_block(void *way)
{
    char *block = malloc(3000 + (long)way); /* @sleeper */
    int events = epoll_create1(0);
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    wipe_stack();
    sem_post(&ready);
    if ((long)way == 0)
        epoll_wait(events, &(struct epoll_event){0}, 1, -1);
    else if ((long)way == 1)
        poll(NULL, 0, 1000000);
    else
        nanosleep(&(struct timespec){1000, 0}, NULL);
    USE(block);
    _exit(98);
}

static void count_child(int signal)
{
    children_ended += signal == SIGCHLD;
}

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void walk_among_sleepers(void)
{
    signal(SIGCHLD, count_child);
    sem_init(&ready, 0, 0);
    for (long way = 0; way < WORKERS; way++) {
        start(sleep_with_block, way);
        sem_wait(&ready);
    }
    usleep(50000);

    int before = count_descriptors();
    REQUIRE(LEAKWALK_MARK("start") && LEAKWALK_SNAPSHOT(NULL) && LEAKWALK_SNAPSHOT("now.ms"));
    REQUIRE(!children_ended && wait(NULL) < 0 && errno == ECHILD && count_descriptors() == before);
    usleep(50000);
}

/* These are among the functions that the recorder stands in for. */
static void on_timer(int signal)
{
    int error = errno;

    (void)signal;
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    errno = error;
}

static void run_child(int round)
{
    int status;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): the child only stores its result. */
    pid_t child = round % 2 ? fork() : vfork();

    if (child == 0 && round % 2)
        ALLOCATE(10);
    if (child == 0 && round % 4 < 2)
        execl("/bin/sh", "sh", "-c", "exit 7", NULL);
    if (child == 0)
        _exit(7);
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

static void do_everything_at_once(void)
{
    pthread_t threads[WORKERS];

    signal(SIGALRM, on_timer);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < WORKERS; i++)
            threads[i] = start(swap_blocks, -1);
        run_child(round);
        REQUIRE(dlclose(dlopen("libresolv.so.2", RTLD_NOW)) == 0);
        for (int i = 0; i < WORKERS; i++)
            REQUIRE(pthread_cancel(threads[i]) == 0 && pthread_join(threads[i], NULL) == 0);
    }
}

static void die(int number)
{
    struct sigaction action;

    REQUIRE(sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    REQUIRE(signal(number, count_child) == SIG_DFL && signal(number, SIG_DFL) == count_child);
    if (number == SIGSEGV)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    raise(number);
}

/* 40 MB in each of two sizes, of which the large ones stay. */
static void allocate_two_sizes(void)
{
    for (int i = 0; i < 1000; i++) {
        kept[2 + i] = malloc(40000); /* @large */
        for (int j = 0; j < 400; j++) {
            void *block = malloc(100); /* @small */

            USE(block);
            free(block);
        }
    }
}

int main(int count, char **arguments)
{
    const char *name = arguments[1];
    long number = count > 2 ? strtol(arguments[2], NULL, 10) : 0;

    if (strcmp(name, "threads") == 0)
        run_threads(number);
    else if (strcmp(name, "sleepers") == 0)
        walk_among_sleepers();
    else if (strcmp(name, "everything") == 0)
        do_everything_at_once();
    else if (strcmp(name, "die") == 0)
        die((int)number);
    else if (strcmp(name, "sizes") == 0)
        allocate_two_sizes();
    else
        pthread_exit(NULL);
    return 0;
}
