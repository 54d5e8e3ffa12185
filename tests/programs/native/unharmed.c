/* Things that a recorder could disturb. Each case checks itself, and ends with status 0. */
#define _GNU_SOURCE
#include "testing.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WAIT_MS = 600, TRANSFER_BYTES = 1 << 20 };

static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static void every(int microseconds, void (*handler)(int))
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void fork_often(void)
{
    for (int i = 0; i < 100; i++) {
        int status;
        pid_t child = fork();

        if (child == 0)
            execl("/bin/true", "true", NULL);
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void *use_streams(void *unused)
{
    for (FILE *file; (file = fopen("/dev/null", "w")); fclose(file)) {
        fputs("text", file);
        fflush(NULL);
    }
    return unused;
}

static void open_and_map(int signal)
{
    int error = errno;

    (void)signal;
    close(open("/dev/null", O_RDONLY));
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    errno = error;
}

static void fork_beside_others(void)
{
    start(use_streams, NULL);
    start(use_streams, NULL);
    every(300, open_and_map);
    fork_often();
    _exit(0);
}

/* Through the C library, and as a runtime with calls of its own would. */
static void *wait_in_epoll(void *is_direct)
{
    struct epoll_event event;
    int set = epoll_create1(0);

    REQUIRE((is_direct ? syscall(SYS_epoll_pwait, set, &event, 1, WAIT_MS, NULL, 8)
                       : epoll_wait(set, &event, 1, WAIT_MS)) == 0);
    return NULL;
}

static void *wait_in_read(void *is_direct)
{
    struct timeval limit = {0, WAIT_MS * 1000};
    int pair[2];
    char byte;

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    REQUIRE((is_direct ? syscall(SYS_read, pair[0], &byte, 1) : read(pair[0], &byte, 1)) < 0);
    REQUIRE(errno == EAGAIN);
    return NULL;
}

static void *drain_late(void *pipe)
{
    static char bytes[TRANSFER_BYTES];

    usleep(WAIT_MS * 1000);
    while (read(*(int *)pipe, bytes, sizeof bytes) > 0)
        ;
    return NULL;
}

static void *write_much(void *is_direct)
{
    static char bytes[TRANSFER_BYTES];
    int ends[2];

    REQUIRE(pipe(ends) == 0);

    pthread_t reader = start(drain_late, ends);

    REQUIRE((is_direct ? syscall(SYS_write, ends[1], bytes, sizeof bytes)
                       : write(ends[1], bytes, sizeof bytes)) == sizeof bytes);
    close(ends[1]);
    pthread_join(reader, NULL);
    return NULL;
}

/* A timeout that started again at each walk would never end. */
static void wait_through_walks(void)
{
    void *(*const waits[])(void *) = {wait_in_epoll, wait_in_read, write_much};
    pthread_t threads[6];

    for (size_t i = 0; i < 6; i++)
        threads[i] = start(waits[i / 2], (void *)(i % 2));
    for (size_t i = 0; i < 6; i++)
        pthread_join(threads[i], NULL);
}

static void reuse_standard_error(void)
{
    close(STDERR_FILENO);
    REQUIRE(open("data", O_WRONLY | O_CREAT, 0644) == STDERR_FILENO);
    fputs("records", stderr);
}

static ssize_t append(void *unused, const char *bytes, size_t count)
{
    (void)unused;
    return write(open("data", O_WRONLY | O_CREAT | O_APPEND, 0644), bytes, count);
}

static void leave_a_stream_to_flush(void)
{
    fputs("records", fopencookie(NULL, "w", (cookie_io_functions_t){.write = append}));
    usleep(200000);
}

/* The first needs a process with one thread. */
static void enter_namespaces(void)
{
    int status;

    REQUIRE(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0);
    usleep(200000);
    if (fork() == 0)
        exit(getpid() != 1);
    REQUIRE(wait(&status) > 0 && status == 0);
}

static long count_entries(const char *pattern)
{
    char path[64];
    long count = 0;

    for (int i = 0; i < 1024; i++) {
        snprintf(path, sizeof path, pattern, i);
        count += access(path, F_OK) == 0;
    }
    return count;
}

static long status_field(const char *name)
{
    char text[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);

    REQUIRE(read(file, text, sizeof text - 1) > 0);
    close(file);
    return strtol(strstr(text, name) + strlen(name), NULL, 10);
}

static void look_around(void)
{
    usleep(200000);
    REQUIRE(status_field("Threads:") == 1 && count_entries("/proc/self/fd/%d") == 3);
    REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

static void print_size(void)
{
    printf("%ld\n", status_field("VmSize:"));
}

/* The test sets the limit. Root has none. */
static void lock_memory(void)
{
    REQUIRE(getuid() != 0 || setuid(65534) == 0);
    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    REQUIRE(status_field("VmLck:") > 1000);
    for (int i = 0; i < 100; i++) {
        void *volatile block = malloc(i * 10);
        REQUIRE(block);
    }
}

static void fill_address_space(void)
{
    static void **volatile list;
    long count = 0;

    setvbuf(stdout, NULL, _IONBF, 0);
    for (void **block; (block = malloc(100)); count++) {
        *block = list;
        list = block;
    }
    printf("%ld\n", count);
}

/* The allocator has room for more blocks than the library then has. */
static void fill_a_heap_that_is_there(void)
{
    static void *volatile first[3];

    mallopt(M_TOP_PAD, 40 << 20);
    for (int i = 0; i < 3; i++)
        first[i] = malloc(100000);
    REQUIRE(first[2]);
    setrlimit(RLIMIT_AS,
              &(struct rlimit){1024 * status_field("VmSize:") + (3 << 20), RLIM_INFINITY});
    fill_address_space();
}

static void do_nothing(int signal)
{
    (void)signal;
}

/* Each signal cuts the wait for the last walk short. */
static void end_under_a_fast_timer(void)
{
    static void *volatile kept[300000];

    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        kept[i] = malloc(10);
    every(200, do_nothing);
}

static sigjmp_buf again;

static void jump_back(int signal)
{
    siglongjmp(again, signal);
}

static void jump_out_of_calls(void)
{
    static volatile int jumps;

    if (!sigsetjmp(again, 1))
        every(200, jump_back);
    for (jumps++; jumps < 500;)
        close(dup2(STDIN_FILENO, 50));
    signal(SIGALRM, SIG_IGN);
    ALLOCATE(7777);
}

OPAQUE static void make_calls(void)
{
    void *blocks[] = {malloc(10), calloc(1, 1000), realloc(malloc(5), 200000)};

    for (size_t i = 0; i < 3; i++) {
        USE(blocks[i]);
        free(blocks[i]);
    }
    open_and_map(0);
    usleep(1);
}

static void *wait_for_events(void *event)
{
    int set = epoll_create1(0);

    REQUIRE(epoll_ctl(set, EPOLL_CTL_ADD, *(int *)event, &(struct epoll_event){EPOLLIN, {0}}) == 0);
    REQUIRE(epoll_wait(set, &(struct epoll_event){0}, 1, -1) == 1);
    return NULL;
}

/* Signals that are ignored come while their thread makes calls that are recorded. */
static void ignore_signals(void)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0 && signal(SIGHUP, SIG_IGN) != SIG_ERR);
    pthread_t waiter = start(wait_for_events, ends);

    for (int round = 0; round < 100; round++) {
        int child = fork();

        if (child == 0)
            _exit(kill(getppid(), SIGHUP));
        do {
            for (int i = 0; i < 20; i++)
                close(open("/dev/null", O_RDONLY));
        } while (waitpid(child, NULL, WNOHANG) == 0);
    }
    REQUIRE(write(ends[1], "", 1) == 1 && pthread_join(waiter, NULL) == 0);
}

/* Paints the stack below, makes the thread's first calls, and sees how far they reached. */
OPAQUE static void *measure_stack(void *unused)
{
    enum { DEPTH = 16384, MARGIN = 256, PAINT = 0xa5 };
    volatile unsigned char *top = (unsigned char *)__builtin_frame_address(0) - MARGIN;
    int untouched = 0;

    for (int i = 1; i <= DEPTH; i++)
        top[-i] = PAINT;
    make_calls();
    while (untouched < DEPTH && top[untouched - DEPTH] == PAINT)
        untouched++;
    printf("%d\n", DEPTH + MARGIN - untouched);
    return unused;
}

static void print_stack_used(void)
{
    pthread_join(start(measure_stack, NULL), NULL);
}

int main(int count, char **arguments)
{
    void (*chosen)(void) = NULL;

#define CASE(name) chosen = strcmp(arguments[1], #name) == 0 ? name : chosen
    REQUIRE(count == 2);
    CASE(fork_beside_others);
    CASE(wait_through_walks);
    CASE(reuse_standard_error);
    CASE(leave_a_stream_to_flush);
    CASE(enter_namespaces);
    CASE(look_around);
    CASE(print_size);
    CASE(lock_memory);
    CASE(fill_address_space);
    CASE(fill_a_heap_that_is_there);
    CASE(end_under_a_fast_timer);
    CASE(jump_out_of_calls);
    CASE(ignore_signals);
    CASE(print_stack_used);
    REQUIRE(chosen);
    chosen();
}
