/* Blocks that are used in every way, and in none. Each tag starts with what must be said of the
 * line's blocks. The run has a short start, a long middle and a short end. */
#define _GNU_SOURCE
#include "testing.h"

#include <fcntl.h>
#include <leakwalk.h>
#include <pthread.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum { STRINGS = 600, STACK_BYTES = 40000 };

char *untouched, *cleared, *reused, *huge, *written, *filled, *grown_unread, *early, *grown_early,
    *freed_late, *at_exit, *before_mark, *sent, *path, *threads, *moved, *stack, *strings[STRINGS];
int *counter;
double *number;
volatile long sum;
static ucontext_t main_context, coroutine;

OPAQUE static char *write_to(char *block)
{
    *(volatile char *)block = 1;
    return block;
}

OPAQUE static char *read_from(char *block)
{
    sum += *(volatile char *)block; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    return block;
}

OPAQUE static void work(long steps)
{
    while (steps-- > 0)
        sum++;
}

OPAQUE static void make_unused(void)
{
    untouched = malloc(101); /* @untouched-plain */
    cleared = calloc(2, 51); /* @untouched-cleared */
    huge = malloc(40 << 20); /* @untouched-huge */
    free(read_from(malloc(5000)));
    reused = malloc(5000);           /* @untouched-reused */
    written = write_to(malloc(103)); /* @unread-written */
    filled = malloc(104);            /* @unread-by-system */
    REQUIRE(read(open("/dev/zero", O_RDONLY), filled + 50, 9) == 9);
    grown_unread = realloc(write_to(malloc(97)), 98);   /* @unread-grown */
    early = write_to(read_from(malloc(107)));           /* @idle-early */
    grown_early = realloc(read_from(malloc(108)), 900); /* @idle-moved */
    freed_late = read_from(malloc(109));                /* @idle-freed */
    at_exit = write_to(malloc(110));                    /* @idle-until-exit */
}

OPAQUE static void make_busy(void)
{
    before_mark = malloc(201);               /* @busy-before-mark */
    sent = write_to(malloc(202));            /* @busy-system */
    path = strcpy(malloc(203), "/dev/null"); /* @busy-path */
    threads = malloc(204);                   /* @busy-thread */
    moved = read_from(malloc(205));          /* @busy-written */
    counter = calloc(1, 206);                /* @busy-atomic */
    number = calloc(1, 207);                 /* @busy-float */
    stack = malloc(STACK_BYTES);             /* @busy-stack */
    for (int i = 0; i < STRINGS; i++)
        strings[i] = strcpy(malloc(9), "text"); /* @busy-strings */
}

OPAQUE static void make_brief(void)
{
    for (int i = 1; i <= 40; i++) {
        char *block = write_to(malloc(i % 4 ? 30 : 1000 + i)); /* @unread-mixed */

        work(i <= 10 ? 5000 : 0);
        if (i < 40)
            free(block);
    }
}

static void *in_thread(void *block)
{
    return read_from(block);
}

static void in_coroutine(void)
{
    work(1);
}

OPAQUE static void use_busy(void)
{
    pthread_t thread;

    REQUIRE(write(open(path, O_WRONLY), sent, 1) == 1);
    pthread_create(&thread, NULL, in_thread, threads);
    pthread_join(thread, NULL);
    write_to(moved + 200);
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    sum += (long)number[3];
    for (int i = 0; i < STRINGS; i++) /* Some lie at a page's end, where strlen looks back. */
        sum += (long)strlen(strings[i]);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    coroutine.uc_link = &main_context;
    makecontext(&coroutine, in_coroutine, 0);
    swapcontext(&main_context, &coroutine);
}

static void on_exit_call(void)
{
    read_from(at_exit);
}

int main(void)
{
    atexit(on_exit_call);
    make_unused();
    make_busy();
    make_brief();
    work(1000000);
    read_from(before_mark);
    for (int i = 0; i < 300; i++) /* More than a stamp can count. */
        LEAKWALK_MARK(i ? "other" : "late");
    use_busy();
    free(freed_late);
}
