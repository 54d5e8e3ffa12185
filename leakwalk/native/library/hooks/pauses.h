/* Lets the observer see the process at rest without stopping any thread from outside, which would
 * cut a transfer short or restart a timeout.
 *
 * A thread that is about to wait puts its registers on its stack, and says where that ends. While
 * the observer wants a pause, a thread does not enter or leave such a wait, nor return from any
 * call that we record. */
#pragma once

#include "native/library/counting/threads.h"

/* Comes before stack_pointer_below, and puts the registers that the callers rely on in this frame.
 */
#define SPILL_REGISTERS() __builtin_unwind_init()

/* The lowest address of the caller's frame. */
Addr stack_pointer_below(void);

/* The thread has spilled its registers above `sp`. Gives what the second takes, since a signal
 * handler may wait during a wait. */
Addr wait_begin(Addr sp);
void wait_end(Addr outer_sp);

static inline bool observer_wants_something(void)
{
    return UNLIKELY(__atomic_load_n(&counters->wants, __ATOMIC_SEQ_CST));
}

/* Does it. The thread holds no lock. */
void serve_observer(void);

/* Whether the observer has shown no life for seconds. `since` starts zeroed. */
typedef struct {
    uint32_t pulse;
    unsigned milliseconds, looked_at;
} Silence;

bool observer_is_silent(Silence *since);
