/* Finds the site of the calling thread's stack. Each thread has a memo of its latest stacks, which
 * it need not unwind. It knows many more by a 64-bit hash, and takes the recorder's lock only for
 * the others. */
#pragma once

#include "native/library/counting/scripts.h"
#include "native/library/counting/stack_memo.h"
#include "native/library/counting/stack_tree.h"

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
    StackNode nodes[UNWIND_MOST_CALLS];
    unsigned last_hash, last_node;

    unsigned code_reuses; /* As generated_code_catch_up last gave it. */
    MetStack met[1 << STACK_MET_BITS];
    StackMemo memo;
    /* Takes its place once there is an interpreter, and gives what scripts_outline does. */
    StackMemo outlines;
} StackMemory;

/* Unwinds from the place that was marked, with no lock held. */
void stack_unwind(StackMemory *memory);

/* Comes first, and with no lock held. */
static inline __attribute__((always_inline)) void stack_take(StackMemory *memory)
{
    unwind_mark(&memory->unwinder.top);
    stack_unwind(memory);
}

/* The caller holds the recorder's lock. */
StackNode stack_node(StackMemory *memory);

/* Unwinds from the place that was marked. `caller` is for the memo. 0 if there is no memory. */
SiteId stack_find_site(StackMemory *memory, Allocator allocator, Addr caller);

/* The site of the function that this is inlined in. */
static inline __attribute__((always_inline)) SiteId stack_site(StackMemory *memory,
                                                               Allocator allocator)
{
    StackTop *top = &memory->unwinder.top;
    Addr caller = (Addr)__builtin_return_address(0);

    unwind_mark(top);
    return memo_find(&memory->memo, top, caller) ?: stack_find_site(memory, allocator, caller);
}

/* After code has been unloaded, or a signal handler has jumped out of one of the above. */
void stack_forget(StackMemory *memory);
