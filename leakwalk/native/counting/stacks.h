/* Finds the site of the calling thread's stack. Each thread remembers its last stack and the
 * branches that it has taken in the tree of contexts, so it takes the recorder's lock only for new
 * ones. */
#pragma once

#include "native/unwind/unwind.h"
#include "record/ledger/sites.h"

enum { STACK_BRANCH_BITS = 13 };

/* From a context to its child or, with no return address, to its site. */
typedef struct {
    Addr return_address;
    ContextId from;
    unsigned to;
} Branch;

/* A zeroed one is ready. */
typedef struct {
    Unwinder unwinder;
    /* Those of the last stack. Each is that of the calls before its place. */
    ContextId contexts[UNWIND_MOST_CALLS];
    unsigned known;
    Branch branches[1 << STACK_BRANCH_BITS];
} StackMemory;

/* Comes first, and with no lock held, since the unwinder may have to ask the loader. */
static inline __attribute__((always_inline)) void stack_take(StackMemory *memory)
{
    unwind_callers(&memory->unwinder);
}

/* The caller holds its thread's lock, and not the recorder's. `allocator` is a function's name. */
ContextId stack_context(StackMemory *memory);
SiteId stack_site(StackMemory *memory, const char *allocator);

/* After code has been unloaded, or the ledger started again. */
void stack_forget(StackMemory *memory);
