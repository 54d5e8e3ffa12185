/* mixed_stress SEED SECONDS PLUGIN: threads allocate, fork, start threads, use stdio, load the
 * plugin, and signal one another, at random. Two more check that no call is cut short. It loses 10
 * blocks of 777 bytes and nothing else, and prints how many steps it took.
 *
 * It works in bursts, so threads meet often and the processor is mostly idle. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4, SLOTS = 512, BURST = 60, PERIOD_US = 25000, MESSAGE_BYTES = 200000 };

static _Atomic(size_t *) slots[SLOTS];
static atomic_ulong steps;
static atomic_bool is_over;
static pthread_t workers[WORKERS];
static pthread_barrier_t all_workers;
static const char *plugin;
static int messages[2];
static __thread unsigned seed;

/* Set while the thread holds none of the C library's locks. */
static __thread volatile sig_atomic_t handler_may_allocate;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

/* A block has its number of words at both ends. */
static void replace_block(void)
{
    size_t words = 1 + below(below(100) ? 40 : 40000);
    size_t *block = atomic_exchange(&slots[below(SLOTS)], NULL);

    REQUIRE(!block || block[*block - 1] == *block);
    REQUIRE((block = realloc(block, words * sizeof *block)));
    block[0] = block[words - 1] = words;
    free(atomic_exchange(&slots[below(SLOTS)], block));
}

static void open_and_map(void)
{
    int file = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0);

    REQUIRE(page != MAP_FAILED && *page == 0 && munmap(page, 1) == 0 && close(file) == 0);
}

static void on_signal(int number)
{
    (void)number;
    open_and_map();
    if (handler_may_allocate)
        replace_block();
}

static void use_stdio(void)
{
    FILE *file = fopen("/dev/zero", "r+e");

    REQUIRE(file && fprintf(file, "%u\n", seed) > 0 && fflush(NULL) == 0 && fgetc(file) == 0);
    REQUIRE(fclose(file) == 0);
}

static void load_plugin(void)
{
    void *library = dlopen(plugin, RTLD_NOW);
    void *(*allocate)(void) = library ? dlsym(library, "allocate") : NULL;

    REQUIRE(allocate);
    free(allocate());
    REQUIRE(dlclose(library) == 0);
}

static void *replace_one_block(void *own_seed)
{
    seed = (unsigned)(size_t)own_seed;
    replace_block();
    return NULL;
}

static void start_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, replace_one_block, (void *)(size_t)below(1000)) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

/* posix_spawn blocks signals. If its child ended meanwhile, SIGCHLD would not be ignored, and would
 * cut another thread's call short. So the child waits for the end of its input. */
static int spawn_child(void)
{
    char *command[] = {"/bin/sh", "-c", "read line; exit 7", NULL};
    posix_spawn_file_actions_t actions;
    int child = -1, input[2];

    REQUIRE(pipe2(input, O_CLOEXEC) == 0 && posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_adddup2(&actions, input[0], 0) == 0);
    REQUIRE(posix_spawn(&child, *command, &actions, NULL, command, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(input[1]);
    return child;
}

/* A child does not call exit, which needs a lock that a thread in dlclose can have held. */
static void start_child(void)
{
    char *command[] = {"/bin/sh", "-c", "exit 7", NULL};
    unsigned way = below(4);
    int child, status;

    if (way == 0) {
        child = spawn_child();
    } else if ((child = fork()) == 0) {
        if (way == 1)
            execv(*command, command);
        for (unsigned i = 0; way == 2 && i < BURST; i++)
            replace_block();
        _exit(7);
    }
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 7 << 8);
}

static void take_step(void)
{
    unsigned choice = below(2000);

    if (choice < 1) {
        start_child();
    } else if (choice < 10) {
        load_plugin();
    } else if (choice < 20) {
        start_thread();
    } else if (choice < 80) {
        use_stdio();
    } else if (choice < 140) {
        REQUIRE(pthread_kill(workers[below(WORKERS)], SIGUSR1) == 0);
    } else if (choice < 200) {
        handler_may_allocate = true;
        open_and_map();
        handler_may_allocate = false;
    } else {
        replace_block();
    }
    steps++;
}

static void *work(void *own_seed)
{
    sigset_t none;

    seed = (unsigned)(size_t)own_seed;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    pthread_barrier_wait(&all_workers);
    while (!is_over) {
        struct timespec now;

        for (unsigned i = 0; i < BURST; i++)
            take_step();
        clock_gettime(CLOCK_MONOTONIC, &now);
        handler_may_allocate = true;
        usleep(PERIOD_US - now.tv_nsec / 1000 % PERIOD_US);
        handler_may_allocate = false;
    }
    pthread_barrier_wait(&all_workers); /* Nobody is signalled after it has ended. */
    return NULL;
}

/* A message is more than a pipe holds, so this thread mostly sleeps in the middle of a write. */
static void *send_messages(void *unused)
{
    static char message[MESSAGE_BYTES];

    while (!is_over)
        REQUIRE(write(messages[1], message, sizeof message) == sizeof message);
    close(messages[1]);
    return unused;
}

static void *receive_messages(void *unused)
{
    static char part[MESSAGE_BYTES / 4];
    int nothing = epoll_create1(EPOLL_CLOEXEC);
    ssize_t length;

    while ((length = read(messages[0], part, sizeof part)) > 0)
        REQUIRE(epoll_wait(nothing, &(struct epoll_event){0}, 1, 10) == 0 && usleep(10000) == 0);
    REQUIRE(length == 0);
    return unused;
}

OPAQUE static void lose_blocks(void)
{
    for (unsigned i = 0; i < 10; i++)
        ALLOCATE(777); /* @lost */
}

int main(int count, char **arguments)
{
    static const struct timeval tick = {.tv_usec = 17000};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    pthread_t sender, receiver;

    REQUIRE(count == 4 && pipe2(messages, O_CLOEXEC) == 0);
    seed = strtoul(arguments[1], NULL, 10);
    plugin = arguments[3];
    lose_blocks();
    wipe_stack();

    sigaddset(&action.sa_mask, SIGUSR1);
    sigaddset(&action.sa_mask, SIGALRM);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);

    pthread_barrier_init(&all_workers, NULL, WORKERS + 1);
    pthread_create(&sender, NULL, send_messages, NULL);
    pthread_create(&receiver, NULL, receive_messages, NULL);
    for (unsigned i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, (void *)(size_t)below(RAND_MAX));
    pthread_barrier_wait(&all_workers);
    REQUIRE(sleep(strtoul(arguments[2], NULL, 10)) == 0);
    is_over = true;
    pthread_barrier_wait(&all_workers);
    for (unsigned i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    pthread_join(sender, NULL);
    pthread_join(receiver, NULL);
    printf("%lu steps\n", steps);
}
