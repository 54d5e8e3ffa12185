/* Finds the site of the calling thread's stack. Each thread remembers its last stack and the steps
 * that it has taken in the tree of contexts, so it takes the recorder's lock only for new ones. */
#pragma once

#include "native/unwind/unwind.h"
#include "record/ledger/sites.h"

/* A deeper stack keeps its innermost calls. */
enum { STACK_MOST_CALLS = 512, STACK_STEP_BITS = 13 };

/* From a context to its child or, with no return address, to its site. */
typedef struct {
    Addr return_address;
    ContextId from;
    unsigned to;
} Step;

/* A zeroed one is ready. */
typedef struct {
    Unwound unwound;
    Addr returns[STACK_MOST_CALLS]; /* Of the present stack, innermost first. */
    /* The last stack, outermost first. Each context is that of the calls before its place. */
    unsigned known;
    Addr known_returns[STACK_MOST_CALLS];
    ContextId contexts[STACK_MOST_CALLS + 1];
    Step steps[1 << STACK_STEP_BITS];
} StackMemory;

/* Comes first, and with no lock held, since the unwinder may have to ask the loader. */
static inline __attribute__((always_inline)) void stack_take(StackMemory *memory)
{
    memory->unwound = unwind_callers(memory->returns, STACK_MOST_CALLS);
}

/* The caller holds its thread's lock, and not the recorder's. `allocator` is a function's name. */
ContextId stack_context(StackMemory *memory);
SiteId stack_site(StackMemory *memory, const char *allocator);

/* After code has been unloaded, or the ledger started again. */
void stack_forget(StackMemory *memory);
