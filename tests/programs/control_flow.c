/* Hard control flow. Each case allocates a size of its own, whose stack the test knows. */
#define _GNU_SOURCE
#include "testing.h"

#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 128 * 1024 };

OPAQUE static void leaf(size_t size)
{
    ALLOCATE(size);
}

#define LEAF(size)                                                                                 \
    do {                                                                                           \
        leaf(size);                                                                                \
        AFTERWARDS();                                                                              \
    } while (0)

__attribute__((constructor)) static void before_main(void)
{
    LEAF(1001);
}

static sigjmp_buf landing;

OPAQUE static void jump_back(void)
{
    siglongjmp(landing, 1);
}

OPAQUE static void dive(int depth)
{
    if (depth)
        dive(depth - 1);
    else
        jump_back();
    AFTERWARDS();
}

OPAQUE static void jumps(volatile size_t extra)
{
    if (!sigsetjmp(landing, 0))
        dive(20);
    LEAF(1002);
    if (!sigsetjmp(landing, 0))
        jump_back(); /* With no arguments pushed, unlike sigsetjmp. */
    LEAF(1003);
    if (!sigsetjmp(landing, 0)) {
        USE(alloca(extra));
        dive(3);
    }
    LEAF(1004);
}

OPAQUE static void jump_within_recursion(int depth)
{
    if (depth == 3 && sigsetjmp(landing, 0)) {
        LEAF(1005);
        return;
    }
    if (depth == 0)
        jump_back();
    else
        jump_within_recursion(depth - 1);
    AFTERWARDS();
}

OPAQUE static void variable_frames(int count)
{
    for (int i = 1; i <= count; i++) {
        char array[i * 4000];

        USE(array);
        if (i == count)
            LEAF(1006);
    }
    LEAF(1007);
}

static void handle(int signal, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    REQUIRE(sigaction(signal, &action, NULL) == 0);
}

static void inner_handler(int signal)
{
    (void)signal;
    LEAF(1008);
}

static void outer_handler(int signal)
{
    (void)signal;
    raise(SIGUSR2);
    LEAF(1009);
}

static void escaping_handler(int signal)
{
    LEAF(signal == SIGHUP ? 1010 : 1011);
    siglongjmp(landing, 1);
}

static volatile char *guarded;

static void unguarding_handler(int signal)
{
    (void)signal;
    LEAF(1012);
    mprotect((void *)guarded, 1, PROT_READ | PROT_WRITE);
}

OPAQUE static void touch_guarded(void)
{
    *guarded = 1; /* @fault */
}

OPAQUE static void signals(char *local_array)
{
    stack_t alternate = {.ss_sp = local_array, .ss_size = STACK_BYTES};

    REQUIRE(sigaltstack(&alternate, NULL) == 0);
    handle(SIGUSR1, outer_handler, 0);
    handle(SIGUSR2, inner_handler, SA_ONSTACK);
    handle(SIGHUP, escaping_handler, SA_ONSTACK);
    handle(SIGTERM, escaping_handler, 0);
    handle(SIGSEGV, unguarding_handler, 0);
    raise(SIGUSR1);
    if (!sigsetjmp(landing, 1))
        raise(SIGHUP);
    LEAF(1013);
    if (!sigsetjmp(landing, 1))
        raise(SIGTERM);
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch_guarded();
    LEAF(1014);
    alternate.ss_flags = SS_DISABLE;
    REQUIRE(sigaltstack(&alternate, NULL) == 0);
}

static ucontext_t scheduler, coroutine;

OPAQUE static void suspend(size_t size)
{
    swapcontext(&coroutine, &scheduler);
    LEAF(size);
}

OPAQUE static void coroutine_body(int size)
{
    suspend(size);
    LEAF(size + 1);
}

OPAQUE static void *resume(void *size)
{
    swapcontext(&scheduler, &coroutine);
    if (size)
        LEAF((size_t)size);
    return NULL;
}

OPAQUE static void start_coroutine(void *stack, int size)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, (void (*)(void))coroutine_body, 1, size);
    resume(NULL);
}

OPAQUE static void coroutines(void)
{
    char local[STACK_BYTES];
    pthread_t thread;

    start_coroutine(local, 1015);
    resume((void *)1017);
    start_coroutine(local, 1); /* Abandoned, and its stack used again. */
    start_coroutine(local, 1018);
    pthread_create(&thread, NULL, resume, (void *)1020);
    pthread_join(thread, NULL);
    LEAF(1021);
    start_coroutine(local, 1);
}

/* Runs over the array in which a coroutine was just abandoned. */
OPAQUE static void jump_over_old_coroutine(int depth)
{
    volatile char filler[16];

    filler[0] = 0;
    if (depth < 3000 && depth % 4 == 0 && !sigsetjmp(landing, 0))
        jump_back();
    if (depth)
        jump_over_old_coroutine(depth - 1);
    filler[1] = filler[0];
}

OPAQUE static int pong(long count);

OPAQUE static int ping(long count)
{
    if (count > 0)
        return pong(count - 1); /* @ping */
    LEAF(1022);
    return 0;
}

OPAQUE static int pong(long count)
{
    static int (*volatile next)(long) = ping;

    return next(count);
}

OPAQUE static void *either_tail(int first)
{
    if (first)
        return malloc(1023); /* @first_tail */
    return calloc(1, 1024);  /* @second_tail */
}

static void chosen(size_t size)
{
    LEAF(size);
}

static void (*choose(void))(size_t)
{
    return chosen;
}

void through_ifunc(size_t size) __attribute__((ifunc("choose")));

static int compare_and_allocate(const void *first, const void *second)
{
    (void)first, (void)second;
    LEAF(1026);
    return 0;
}

int main(void)
{
    char alternate_stack[STACK_BYTES];
    int pair[2] = {0};

    jumps(5000);
    jump_within_recursion(5);
    variable_frames(3);
    signals(alternate_stack);
    coroutines();
    jump_over_old_coroutine(3000);
    ping(1000);
    USE(either_tail(1));
    USE(either_tail(0));
    through_ifunc(1025);
    qsort(pair, 2, sizeof *pair, compare_and_allocate);
    LEAF(1027);
    return 0;
}
