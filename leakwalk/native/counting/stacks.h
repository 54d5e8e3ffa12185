/* Finds the site of the calling thread's stack. Each thread has a memo of its latest stacks, which
 * it need not unwind. It knows many more by a 64-bit hash, and takes the recorder's lock only for
 * the others. */
#pragma once

#include "native/counting/stack_memo.h"

enum { STACK_MET_BITS = 13 };

typedef struct {
    ULong hash;
    SiteId site;
} MetStack;

/* A zeroed one is ready. */
typedef struct {
    Unwinder unwinder;
    /* Each is of the calls before its place in the latest stack, up to the place that is given. */
    ULong hashes[UNWIND_MOST_CALLS];
    ContextId contexts[UNWIND_MOST_CALLS];
    unsigned last_hash, last_context;
    MetStack met[1 << STACK_MET_BITS];
    StackMemo memo;
} StackMemory;

/* Comes first, and with no lock held, since the unwinder may have to ask the loader. */
static inline __attribute__((always_inline)) void stack_take(StackMemory *memory)
{
    unwind_mark(&memory->unwinder.top);
    unwind_callers(&memory->unwinder);
}

/* The caller holds its thread's lock and the recorder's. */
ContextId stack_context(StackMemory *memory);

/* The caller holds only its thread's lock. `allocator` is a function's name, and `caller` is for
 * the memo. */
SiteId stack_site(StackMemory *memory, const char *allocator, Addr caller);

/* After code has been unloaded, or the ledger started again. */
void stack_forget(StackMemory *memory);
