/* Meets what differs among releases of glibc and Linux, and prints glibc's. It loses 100 bytes in
 * a thread, and keeps 200 in a sleeping thread's frame and 300 in another's variable.
 * It is for a run with --write-on=SIGUSR2 and --profile-file=run.lw.
 *
 * - glibc 2.42 puts a thread's guard page inside its stack's mapping, where Linux 6.13 can.
 * - Before 2.36, dlsym gives a function's oldest version. On x86 that makes a thread with the usual
 *   stack and a FILE that takes no wide characters, and on amd64 another kind of condition.
 * - Before 2.34, threads and dlopen are in libraries of their own. */
#define _GNU_SOURCE
#include "testing.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

enum { STACK_BYTES = 24 << 20, GUARD_INSTALL = 102 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int sleepers;
static __thread void *volatile own_block;

OPAQUE static void *lose(void *stack_bytes)
{
    pthread_attr_t attributes;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, stack_bytes);
    pthread_attr_destroy(&attributes);
    ALLOCATE(100); /* @lost */
    wipe_stack();
    return NULL;
}

OPAQUE static void sleep_for_good(void)
{
    pthread_mutex_lock(&lock);
    sleepers++;
    pthread_cond_broadcast(&changed);
    while (sleepers)
        pthread_cond_wait(&changed, &lock);
}

OPAQUE static void *keep_in_frame(void *unused)
{
    void *block = malloc(200); /* @frame */

    sleep_for_good();
    USE(block);
    return unused;
}

OPAQUE static void *keep_in_variable(void *unused)
{
    own_block = malloc(300); /* @variable */
    sleep_for_good();
    return unused;
}

/* An older kernel refuses the guard, and then this is plain memory. */
OPAQUE static void keep_beyond_guard(void)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    pages[0] = 1;
    *(void **)(pages + 2 * page) = malloc(400); /* @guarded */
    madvise(pages + page, page, GUARD_INSTALL);
}

int main(void)
{
    FILE *file = fopen("/proc/self/status", "r");
    pthread_attr_t attributes;
    pthread_t thread;
    size_t stack_bytes;
    int status;

    if (fork() == 0)
        execl("/bin/true", "true", NULL);
    REQUIRE(wait(&status) > 0 && status == 0);
    REQUIRE(fgetwc(file) == L'N' && fclose(file) == 0);
    keep_beyond_guard();
    pthread_create(&thread, NULL, keep_in_frame, NULL);
    pthread_create(&thread, NULL, keep_in_variable, NULL);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_create(&thread, &attributes, lose, &stack_bytes);
    pthread_join(thread, NULL);
    REQUIRE(stack_bytes == STACK_BYTES);

    pthread_mutex_lock(&lock);
    while (sleepers < 2)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    kill(getpid(), SIGUSR2);
    while (access("run.lw.1", F_OK) != 0)
        usleep(10000);
    puts(gnu_get_libc_version());
}
