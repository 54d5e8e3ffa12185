/* attach_cases CASE: does something that an attach could disturb, until its input ends. It prints a
 * line when it is ready, and ends with status 99 if it has been disturbed. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int has_ended;

static void say_ready(void)
{
    REQUIRE(write(1, "\n", 1) == 1);
}

static int has_input(void)
{
    return poll(&(struct pollfd){0, POLLIN, 0}, 1, 0);
}

static int next_byte(void)
{
    char byte;
    ssize_t count = read(0, &byte, 1);

    REQUIRE(count >= 0);
    return count;
}

static void read_to_end(void)
{
    say_ready();
    while (next_byte())
        say_ready();
    has_ended = 1;
}

static void beside(void *(*routine)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    read_to_end();
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static long milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000L + now.tv_nsec / 1000000;
}

/* The attach comes after a third of it, so a wait that began again would be late by that. */
enum { TIMER_MS = 3000, LATE_MS = 900 };

static void time_wait(int (*wait)(void))
{
    say_ready();

    long start = milliseconds();

    REQUIRE(wait() == 0);
    REQUIRE(milliseconds() - start >= TIMER_MS && milliseconds() - start < TIMER_MS + LATE_MS);
    read_to_end();
}

static int wait_in_sleep(void)
{
    return nanosleep(&(struct timespec){TIMER_MS / 1000, 0}, NULL);
}

static int wait_in_poll(void)
{
    return poll(NULL, 0, TIMER_MS);
}

static int wait_in_epoll(void)
{
    return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, TIMER_MS);
}

static void tick_in_epoll(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    int count;

    REQUIRE(epoll_ctl(set, EPOLL_CTL_ADD, 0, &event) == 0);
    say_ready();
    while ((count = epoll_wait(set, &event, 1, 100)) == 0)
        ;
    REQUIRE(count == 1);
}

static void write_much(void)
{
    static char bytes[1 << 20];

    say_ready();
    REQUIRE(write(1, bytes, sizeof bytes) == sizeof bytes);
    read_to_end();
}

/* Its input is a socket. */
static void receive_all(void)
{
    char bytes[8];

    say_ready();
    REQUIRE(recv(0, bytes, sizeof bytes, MSG_WAITALL) == sizeof bytes);
    read_to_end();
}

static void *set_group(void *unused)
{
    while (!has_ended) {
        REQUIRE(setegid(getegid()) == 0);
        usleep(200);
    }
    return unused;
}

static int first_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    return object || size || unused;
}

static void *fork_children(void *unused)
{
    for (int status; !has_ended;) {
        if (fork() == 0) {
            alarm(20);
            ALLOCATE(10);
            _exit(!dl_iterate_phdr(first_object, NULL));
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    return unused;
}

/* It has values in registers of every kind, and a signal mask and stack. */
static void compute(void)
{
    static char other_stack[65536];
    sigset_t mask;
    stack_t stack = {other_stack, 0, sizeof other_stack};

    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    REQUIRE(sigprocmask(SIG_SETMASK, &mask, NULL) == 0 && sigaltstack(&stack, NULL) == 0);
    say_ready();
    while (!has_input()) {
        typedef double Four __attribute__((vector_size(32)));
        Four sums = {0};
        Four steps = {1, 2, 3, 4};
        unsigned count = 0;

        for (; count < 1000000; count++) {
            sums += steps;
            __asm__ volatile("" : "+r"(count));
        }
        REQUIRE(sums[0] == 1e6 && sums[1] == 2e6 && sums[2] == 3e6 && sums[3] == 4e6);
    }
    REQUIRE(sigprocmask(SIG_SETMASK, NULL, &mask) == 0 && sigaltstack(NULL, &stack) == 0);
    REQUIRE(sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGTERM));
    REQUIRE(stack.ss_sp == other_stack);
}

/* What is below the stack must stay as it is. */
static void run_on_small_stack(void)
{
    static char memory[1 << 17];
    enum { STACK_BYTES = 16384, BELOW = sizeof memory - STACK_BYTES };
    ucontext_t outer;
    ucontext_t inner;

    getcontext(&inner);
    inner.uc_stack = (stack_t){memory + BELOW, 0, STACK_BYTES};
    inner.uc_link = &outer;
    makecontext(&inner, read_to_end, 0);
    swapcontext(&outer, &inner);
    for (size_t i = 0; i < BELOW; i++)
        REQUIRE(!memory[i]);
}

OPAQUE static void allocate(void *volatile *kept)
{
    void (*free_sized)(void *, size_t) = dlsym(RTLD_DEFAULT, "free_sized");
    void *passing = malloc(7000);
    volatile int flags = O_RDONLY; /* So that a fortified build calls __open_2. */

    *kept = malloc(1000); /* @kept */
    ALLOCATE(2000);       /* @lost */
    USE(passing);
    if (free_sized)
        free_sized(passing, 7000);
    else
        free(passing);
    REQUIRE(open("/dev/null", flags) >= 0); /* @open */
}

/* Only this thread's stack holds one of the blocks. */
static void *serve(void *unused)
{
    void *volatile kept = NULL;

    say_ready();
    next_byte();
    allocate(&kept);
    wipe_stack();
    read_to_end();
    return unused;
}

static void serve_in_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, serve, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void *load(void *unused)
{
    REQUIRE(dlopen("./plugin.so", RTLD_NOW));
    return unused;
}

/* This thread sleeps, and only then lets the plugin's constructor end. */
static void load_in_thread(void)
{
    pthread_t thread;
    sigset_t go_on;

    sigemptyset(&go_on);
    sigaddset(&go_on, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go_on, NULL);
    REQUIRE(pthread_create(&thread, NULL, load, NULL) == 0 && sleep(2) == 0);
    REQUIRE(pthread_kill(thread, SIGUSR1) == 0 && pthread_join(thread, NULL) == 0);
    while (next_byte())
        ;
}

/* The loader's list of objects becomes a ring. */
static void damage_list(void)
{
    struct link_map *last = dlopen(NULL, RTLD_NOW);
    struct link_map *first = last;

    while (last->l_next)
        last = last->l_next;
    last->l_next = first;
    first->l_next->l_ld = first->l_next->l_next->l_ld = (void *)8;
    read_to_end();
    _exit(0);
}

/* The number shows whether a descriptor has been left behind. */
static int say_undisturbed(void)
{
    printf("undisturbed, with descriptor %d free\n", dup(0));
    return fflush(stdout);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* For Yama. */
    has_input(); /* With read and write, so that none is bound lazily on a small stack. */
    REQUIRE(read(0, NULL, 0) == 0 && write(1, "", 0) == 0);
#define CASE(name, work)                                                                           \
    if (strcmp(arguments[1], name) == 0)                                                           \
    return (work), say_undisturbed()
    CASE("idle", read_to_end());
    CASE("sleep", time_wait(wait_in_sleep));
    CASE("poll", time_wait(wait_in_poll));
    CASE("epoll", time_wait(wait_in_epoll));
    CASE("tick", tick_in_epoll());
    CASE("write", write_much());
    CASE("receive", receive_all());
    CASE("setegid", beside(set_group));
    CASE("fork", beside(fork_children));
    CASE("compute", compute());
    CASE("coroutine", run_on_small_stack());
    CASE("thread", serve_in_thread());
    CASE("constructor", load_in_thread());
    CASE("ring", damage_list());
    return 2;
}
