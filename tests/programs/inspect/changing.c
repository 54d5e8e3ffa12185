/* changing busy | asleep | streaming: has KEPT blocks and has lost LOST, while its threads shuffle
 * and replace blocks, sleep in calls that a stop would disturb, or write to a pipe. It says
 * "ready", and after a line "unharmed" if no call has returned early. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { KEPT = 2000, KEPT_BYTES = 5000, LOST = 500, LOST_BYTES = 3000, TRANSFER = 1 << 20 };

static void *kept[KEPT], *churned[KEPT], *volatile last;
static char bytes[TRANSFER];
static int ends[2], sockets[2], events[2];
static volatile int is_ending;

static void expect(int holds, const char *what)
{
    if (!holds) {
        printf("%s was disturbed\n", what);
        exit(1);
    }
}

/* For a while, each block is only in a register. */
static void *shuffle(void *seed)
{
    unsigned state = (unsigned long)seed;

    for (void *hand = NULL; !is_ending || hand;) {
        hand = __atomic_exchange_n(&kept[rand_r(&state) % KEPT], hand, __ATOMIC_ACQ_REL);
        free(__atomic_exchange_n(&churned[rand_r(&state) % KEPT],
                                 calloc(1, 1 + rand_r(&state) % 2000), __ATOMIC_ACQ_REL));
    }
    return NULL;
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void *tick(void *unused)
{
    for (int poller = epoll_create1(0); !is_ending;) {
        double start = seconds();

        expect(epoll_wait(poller, &(struct epoll_event){0}, 1, 10) == 0 &&
                   seconds() - start >= 0.01,
               "a short epoll_wait");
    }
    return unused;
}

static void *wait_long(void *unused)
{
    int poller = epoll_create1(0);
    struct epoll_event event = {EPOLLIN, {0}};

    epoll_ctl(poller, EPOLL_CTL_ADD, events[0], &event);
    expect(epoll_wait(poller, &event, 1, 1000000) == 1, "a long epoll_wait");
    return unused;
}

static void *receive_all(void *unused)
{
    char both[2];

    expect(recv(sockets[0], both, 2, MSG_WAITALL) == 2, "recv");
    return unused;
}

static void *send_all(void *unused)
{
    do
        expect(write(ends[1], bytes, TRANSFER) == TRANSFER, "write");
    while (!is_ending);
    close(ends[1]);
    return unused;
}

static void *drain(void *unused)
{
    for (char piece[16384]; read(ends[0], piece, sizeof piece) > 0;)
        usleep(100);
    return unused;
}

static void *lose(void *unused)
{
    for (int i = 0; i < LOST; i++)
        last = calloc(1, LOST_BYTES);
    return last = unused;
}

int main(int count, char **arguments)
{
    void *(*const busy[])(void *) = {shuffle, shuffle, NULL};
    void *(*const asleep[])(void *) = {tick, wait_long, receive_all, send_all, NULL};
    void *(*const streaming[])(void *) = {send_all, drain, NULL};
    char mode = count > 1 ? *arguments[1] : 'b';
    void *(*const *work)(void *) = mode == 'b' ? busy : mode == 'a' ? asleep : streaming;
    pthread_t threads[4];
    unsigned long started = 0;

    expect(!pipe(ends) && !pipe(events) && !socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) &&
               write(sockets[1], "1", 1) == 1,
           "the start");
    for (int i = 0; i < KEPT; i++)
        kept[i] = calloc(1, KEPT_BYTES);
    pthread_create(threads, NULL, lose, NULL);
    pthread_join(*threads, NULL);
    for (; work[started]; started++)
        pthread_create(&threads[started], NULL, work[started], (void *)started);
    puts("ready");
    fflush(stdout);
    expect(getchar() != EOF, "read");
    is_ending = 1;
    expect(write(events[1], "1", 1) == 1 && write(sockets[1], "2", 1) == 1, "the end");
    if (mode == 'a')
        drain(NULL);
    while (started--)
        pthread_join(threads[started], NULL);
    puts("unharmed");
    return 0;
}
