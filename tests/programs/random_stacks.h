/* The fixed part of the programs that generators/stack_programs.py writes. */
#pragma once

#include "testing.h"

#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#ifndef SEED
#define SEED 0
#endif

enum { MOST_PATHS = 6000, MOST_DEPTH = 14, COROUTINES = 4, STACK_BYTES = 256 * 1024 };

struct Coroutine {
    ucontext_t context, resumer;
    char *stack;
    bool suspended, running;
};

/* A list of lines, and what the code at its end may do. Path 0 is empty. */
struct Path {
    int parent, line, depth;
    sigjmp_buf *landing;
    Coroutine *coroutine;
    bool can_throw, in_handler, by_tail_call;
};

static Path paths[2 * MOST_PATHS];
static int path_count = 1, signal_path, fuel;
static Coroutine coroutines[COROUTINES];
static unsigned state = SEED;

void handler(int);
void coroutine(int path);

#define HERE extend(path, __LINE__)
#define SET_UP()                                                                                   \
    const int path = 0;                                                                            \
    char local_stack[STACK_BYTES];                                                                 \
    set_up(local_stack)

OPAQUE static unsigned pick(unsigned count)
{
    state = state * 1103515245 + 12345;
    return (state >> 16) % count;
}

OPAQUE static int extend(int parent, int line)
{
    Path &path = paths[path_count] = paths[parent];

    path.parent = parent;
    path.line = line;
    path.depth++;
    path.by_tail_call = false;
    return path_count++;
}

OPAQUE static bool go_on(int path)
{
    return paths[path].depth < MOST_DEPTH && fuel-- > 0 && pick(4);
}

OPAQUE static bool next_round()
{
    fuel = 150;
    return path_count < MOST_PATHS;
}

OPAQUE static size_t record(int path)
{
    size_t size = 1 + pick(1000);

    printf("%zu", size);
    for (; path; path = paths[path].parent)
        printf(" %d", paths[path].line);
    printf("\n");
    return size;
}

/* Of a run of tail calls only the first can be known, so never make two in a row. */
OPAQUE static bool may_tail_call(int path)
{
    return !paths[path].by_tail_call && go_on(path);
}

OPAQUE static int by_tail_call(int path)
{
    paths[path].by_tail_call = true;
    return path;
}

OPAQUE static int with_landing(int path, sigjmp_buf *landing)
{
    paths[path].landing = landing;
    return path;
}

OPAQUE static int with_catch(int path)
{
    paths[path].can_throw = true;
    return path;
}

OPAQUE static int prepare_signal(int path)
{
    signal_path = extend(path, 0);
    paths[signal_path].can_throw = false;
    paths[signal_path].in_handler = true;
    return pick(2) ? SIGUSR1 : SIGUSR2;
}

/* Sometimes abandons a coroutine, and starts another on its stack. */
OPAQUE static void resume_some_coroutine(int path)
{
    Coroutine &next = coroutines[pick(COROUTINES)];

    if (next.running || paths[path].in_handler)
        return;
    if (!next.suspended || !pick(5)) {
        paths[0].coroutine = &next;
        int start = extend(0, -1);
        paths[0].coroutine = nullptr;

        getcontext(&next.context);
        next.context.uc_stack.ss_sp = next.stack;
        next.context.uc_stack.ss_size = STACK_BYTES - 256 * pick(4);
        next.context.uc_link = &next.resumer;
        makecontext(&next.context, (void (*)())coroutine, 1, start);
    }
    next.running = true;
    next.suspended = false;
    swapcontext(&next.resumer, &next.context);
    next.running = false;
}

OPAQUE static void yield_if_possible(int path)
{
    Coroutine *self = paths[path].coroutine;

    if (self && !paths[path].in_handler) {
        self->suspended = true;
        swapcontext(&self->context, &self->resumer);
    }
}

OPAQUE static void set_up(char *local_stack)
{
    static char alternate_memory[STACK_BYTES];
    stack_t alternate = {alternate_memory, 0, STACK_BYTES};
    struct sigaction action = {};

    for (Coroutine &each : coroutines)
        each.stack = &each == coroutines ? local_stack : (char *)malloc(STACK_BYTES);
    sigaltstack(&alternate, nullptr);
    action.sa_handler = handler;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGUSR1, &action, nullptr);
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGUSR2, &action, nullptr);
}
