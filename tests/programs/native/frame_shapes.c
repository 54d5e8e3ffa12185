/* Allocates below frames of every shape, in random orders. For each block it prints its size, which
 * no other has, and the return addresses in this program that its functions have noted. */
#define _GNU_SOURCE
#include "testing.h"

#include <alloca.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <ucontext.h>

enum { ROUNDS = 300, MOST_DEPTH = 7, FIRST_SIZE = 100000, STACK_BYTES = 1 << 20 };

typedef struct Link {
    const struct Link *caller;
    void *return_address;
    int depth;
} Link;

#define ENTER(from)                                                                                \
    const Link link = {from, __builtin_return_address(0), (from) ? (from)->depth + 1 : 0}

extern const char __executable_start[], etext[];
static size_t next_size = FIRST_SIZE;
static unsigned state = 1;
static const Link *interrupted;

static void go_on(const Link *from);

OPAQUE static unsigned pick(unsigned count)
{
    state = state * 1103515245 + 12345;
    return (state >> 16) % count;
}

OPAQUE static void allocate(const Link *from)
{
    ENTER(from);
    void *block = malloc(next_size);

    USE(block);
    free(block);
    printf("%zu", next_size++);
    for (const Link *at = &link; at; at = at->caller) {
        const char *address = at->return_address;

        if (address > __executable_start && address < etext)
            printf(" %td", address - __executable_start);
    }
    printf("\n");
}

OPAQUE static void with_alloca(const Link *from)
{
    ENTER(from);

    for (unsigned count = pick(3); count; count--)
        USE(alloca(8 + 8 * pick(4)));
    go_on(&link);
}

OPAQUE static void with_array(const Link *from)
{
    ENTER(from);

    for (int round = 0; round < 2; round++) {
        char array[1 + pick(40)];

        USE(array);
        if (round)
            go_on(&link);
    }
}

OPAQUE static void realigned(const Link *from)
{
    ENTER(from);
    char aligned[64] __attribute__((aligned(64)));

    USE(aligned);
    USE(alloca(1 + pick(40)));
    go_on(&link);
}

OPAQUE static void large(const Link *from)
{
    ENTER(from);
    char array[70001];

    USE(array);
    go_on(&link);
}

OPAQUE static void with_floats(const Link *from)
{
    ENTER(from);
    double first = pick(9), second = pick(9);

    go_on(&link);
    USE((long)(first / (second + pick(9) + 1)));
}

OPAQUE __attribute__((noreturn)) static void leave(const Link *from, ...)
{
    ENTER(from);
    va_list arguments;

    va_start(arguments, from);
    go_on(&link);
    longjmp(va_arg(arguments, void *), 1);
}

OPAQUE __attribute__((noreturn)) static void end_in_call(const Link *from, void *landing)
{
    ENTER(from);

    leave(&link, landing);
}

OPAQUE static void with_no_return(const Link *from)
{
    ENTER(from);
    jmp_buf landing;

    if (!setjmp(landing))
        end_in_call(&link, landing);
}

OPAQUE static void with_computed_goto(const Link *from)
{
    ENTER(from);
    static void *const volatile places[] = {&&call, &&end};

    goto *places[0];
call:
    go_on(&link);
    goto *places[1];
end:
    AFTERWARDS();
}

static int compare(const void *first, const void *second)
{
    ENTER(*(const Link *const *)first);

    go_on(&link);
    return first == second;
}

OPAQUE static void through_libc(const Link *from)
{
    ENTER(from);
    const Link *both[] = {&link, &link};

    qsort(both, 2, sizeof(void *), compare);
}

static void handle(int number)
{
    ENTER(interrupted);

    go_on(&link);
    USE(number);
}

OPAQUE static void through_signal(const Link *from)
{
    ENTER(from);
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_NODEFER};

    action.sa_flags |= (pick(2) ? SA_SIGINFO : 0) | (pick(2) ? SA_ONSTACK : 0);
    interrupted = &link;
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    interrupted = NULL;
}

OPAQUE static void go_on(const Link *from)
{
    ENTER(from);

    switch (link.depth < 2 * MOST_DEPTH ? pick(10) : 10) {
    case 0:
        with_alloca(&link);
        break;
    case 1:
        with_array(&link);
        break;
    case 2:
        realigned(&link);
        break;
    case 3:
        large(&link);
        break;
    case 4:
        with_floats(&link);
        break;
    case 5:
        with_no_return(&link);
        break;
    case 6:
        with_computed_goto(&link);
        break;
    case 7:
        through_libc(&link);
        break;
    case 8:
        through_signal(&link);
        break;
    default:
        break;
    }
    allocate(&link);
}

OPAQUE static void *run(void *unused)
{
    const Link link = {NULL, __builtin_return_address(0), 0};

    for (int round = 0; round < ROUNDS / 3; round++)
        go_on(&link);
    return unused;
}

static void run_coroutine(void)
{
    const Link link = {NULL, NULL, 0};

    for (int round = 0; round < ROUNDS / 3; round++)
        go_on(&link);
}

int main(void)
{
    static char stacks[2][STACK_BYTES];
    static ucontext_t coroutine, resumer;
    pthread_t thread;

    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stacks[0], .ss_size = STACK_BYTES}, NULL) == 0);
    run(NULL);
    REQUIRE(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stacks[1], .ss_size = STACK_BYTES};
    coroutine.uc_link = &resumer;
    makecontext(&coroutine, run_coroutine, 0);
    return swapcontext(&resumer, &coroutine);
}
