/* Makes descriptors, mappings and threads in every way, and keeps those of the lines that are
 * tagged. A tag ends in how many the line keeps, and for mappings then in how many pages they have.
 */
#define _GNU_SOURCE
#include "alone.h"
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <leakwalk.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <threads.h>

enum { OVER = MAP_PRIVATE | MAP_FIXED };
enum { PAGE = 4096, PLAIN = MAP_PRIVATE | MAP_ANONYMOUS, BOTH = PROT_READ | PROT_WRITE };

/* No call is a tail call, or is merged with one like it. */
#define KEEP(call)                                                                                 \
    do {                                                                                           \
        kept = (long)(call);                                                                       \
        USE(kept);                                                                                 \
    } while (0)
static volatile long kept;

static void pass_descriptors(int from, int to)
{
    int passed[] = {0, 1, 2};
    char control[CMSG_SPACE(sizeof passed)] __attribute__((aligned(8))) = {0};
    struct iovec byte = {&(char){0}, 1};
    struct mmsghdr many = {{NULL, 0, &byte, 1, control, sizeof control, 0}, 0};
    struct cmsghdr *part = CMSG_FIRSTHDR(&many.msg_hdr);

    *part = (struct cmsghdr){CMSG_LEN(sizeof passed), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(part), passed, sizeof passed);
    sendmsg(from, &many.msg_hdr, 0);
    sendmsg(from, &many.msg_hdr, 0);
    KEEP(recvmsg(to, &many.msg_hdr, 0));   /* @descriptors recvmsg 3 */
    KEEP(recvmmsg(to, &many, 1, 0, NULL)); /* @descriptors recvmmsg 3 */
}

static void make_sockets(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int pair[2];
    int server = socket(AF_UNIX, SOCK_STREAM, 0); /* @descriptors socket 1 */

    unlink(address.sun_path);
    if (bind(server, (struct sockaddr *)&address, sizeof address) || listen(server, 2))
        abort();
    for (int i = 0; i < 2; i++) {
        int client = socket(AF_UNIX, SOCK_STREAM, 0);

        KEEP(connect(client, (struct sockaddr *)&address, sizeof address));
        close(client);
    }
    KEEP(accept(server, NULL, NULL));               /* @descriptors accept 1 */
    KEEP(accept4(server, NULL, NULL, 0));           /* @descriptors accept4 1 */
    KEEP(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair)); /* @descriptors socketpair 2 */
    pass_descriptors(pair[0], pair[1]);
}

static void make_descriptors(void)
{
    int pair[2];
    sigset_t none;
    int file = open("/dev/null", O_RDONLY); /* @descriptors open 1 */

    KEEP(open("/no/such/file", O_RDONLY));
    KEEP(fopen("/dev/null", "r"));         /* @descriptors fopen 1 */
    KEEP(creat("made", 0600));             /* @descriptors creat 1 */
    KEEP(dup(file));                       /* @descriptors dup 1 */
    KEEP(fcntl(file, F_DUPFD_CLOEXEC, 0)); /* @descriptors fcntl 1 */
    KEEP(fcntl(file, F_GETFL));
    KEEP(dup2(file, file));
    KEEP(dup2(file, 100));
    KEEP(dup2(file, 100));        /* @descriptors dup2 1 */
    KEEP(dup3(file, 101, 0));     /* @descriptors dup3 1 */
    KEEP(pipe(pair));             /* @descriptors pipe 2 */
    KEEP(pipe2(pair, O_CLOEXEC)); /* @descriptors pipe2 1 */
    close(pair[0]);
    KEEP(epoll_create(1));                    /* @descriptors epoll 1 */
    KEEP(eventfd(0, 0));                      /* @descriptors eventfd 1 */
    KEEP(timerfd_create(CLOCK_MONOTONIC, 0)); /* @descriptors timerfd 1 */
    KEEP(inotify_init());                     /* @descriptors inotify 1 */
    KEEP(memfd_create("name", 0));            /* @descriptors memfd 1 */
    sigemptyset(&none);
    KEEP(signalfd(-1, &none, 0)); /* @descriptors signalfd 1 */
    KEEP(signalfd((int)kept, &none, 0));
    make_sockets();
    for (int number = 200; number < 210; number++)
        KEEP(dup2(file, number));
    if (close_range(210, 210, 0) == 0) /* Without it, closefrom never returns under Valgrind. */
        closefrom(200);
    else
        for (int number = 200; number < 210; number++)
            close(number);
}

static void make_mappings(const char *own_path)
{
    char *cut = mmap(NULL, 10 * PAGE, BOTH, PLAIN, -1, 0);        /* @mapped cut 3 7 */
    char *arena = mmap(NULL, 99 * PAGE, PROT_NONE, PLAIN, -1, 0); /* @mapped arena 1 5 */
    char *moved = mmap(NULL, 2 * PAGE, BOTH, PLAIN, -1, 0);
    int file = open(own_path, O_RDONLY);

    munmap(cut + 2 * PAGE, 2 * PAGE);
    KEEP(mmap(cut + 7 * PAGE, 1, PROT_READ, OVER, file, 0)); /* @mapped-files over 1 1 */
    close(file);
    mprotect(arena, 2 * PAGE, BOTH);
    mprotect(arena, 5 * PAGE, BOTH);
    moved = mremap(moved, 2 * PAGE, 50 * PAGE, MREMAP_MAYMOVE);
    KEEP(mremap(moved, 50 * PAGE, 60 * PAGE, MREMAP_MAYMOVE)); /* @mapped mremap 1 60 */
    KEEP(mmap(NULL, 4096 * PAGE, BOTH, PLAIN, -1, 0));         /* @mapped large 1 4096 */
    memset((void *)kept, 1, 2048 * PAGE);
}

static void *work(void *argument)
{
    return argument;
}

static int count(void *argument)
{
    return argument != NULL;
}

static void *rest(void *argument)
{
    for (;;)
        usleep(10000);
    return argument;
}

static void make_threads(void)
{
    pthread_t threads[6];
    thrd_t plain[2];
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    KEEP(pthread_create(&threads[0], NULL, work, NULL));        /* @unjoined default 1 */
    KEEP(pthread_create(&threads[1], &attributes, work, NULL)); /* @unjoined attributes 1 */
    KEEP(thrd_create(&plain[0], count, NULL));                  /* @unjoined c11 1 */
    KEEP(thrd_create(&plain[1], count, NULL));
    for (int i = 2; i < 5; i++)
        KEEP(pthread_create(&threads[i], NULL, work, NULL));
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    KEEP(pthread_create(&threads[5], &attributes, work, NULL));
    KEEP(pthread_create(&threads[5], &attributes, work, NULL));
    wait_to_be_alone();
    KEEP(pthread_create(&threads[5], NULL, rest, NULL));
    thrd_join(plain[1], NULL);
    pthread_join(threads[2], NULL);
    pthread_detach(threads[3]);
    pthread_tryjoin_np(threads[4], NULL);
}

int main(int count, char **arguments)
{
    int before = count_entries("/proc/self/fd");

    make_descriptors();
    printf("%d\n", count_entries("/proc/self/fd") - before);
    LEAKWALK_MARK("half way");
    make_mappings(arguments[0]);
    make_threads();
    if (count > 1)
        KEEP(dlopen(arguments[1], RTLD_NOW)); /* @library */
    return 0;
}
