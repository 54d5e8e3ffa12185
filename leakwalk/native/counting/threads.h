/* The threads that have allocated, and the locks among them.
 *
 * Each has a lock of its own, which it holds while it changes any record, and which no other thread
 * wants but to halt them all. So it is only a flag: a thread raises its own and then looks for a
 * halt, and a halt is announced before it looks at the flags. The order is: the list of threads,
 * then threads' locks, then the recorder's. While only one thread has ever allocated, its own lock
 * stands for the recorder's. */
#pragma once

#include "native/counting/stacks.h"
#include "native/counting/tallies.h"

#include <pthread.h>
#include <sys/single_threaded.h>

typedef struct Thread {
    int is_locked;
    int kernel_id;
    bool is_alone;
    struct Thread *next;
    Addr latest_block; /* If it is freed before the thread's next allocation, it was temporary. */
    unsigned milliseconds, stride, until_clock; /* Of its looks at the clock. */
    Tallies tallies;
    StackMemory stack;
} Thread;

typedef struct {
    Thread *thread;
    /* In the recorder or the allocator. A call from there, or from a signal handler that has
     * interrupted it, is passed on and not recorded. */
    volatile bool is_inside;
    volatile bool has_lock, is_saving;
    volatile int put_off_signal; /* One that came while it had a lock. */
    bool frees_quietly; /* In a copy of the process: a free only takes the block from its cell. */
    Long until_sample;
    ULong random;
} ThreadState;

/* Any other model of TLS can call malloc. */
extern __thread ThreadState this_thread __attribute__((tls_model("initial-exec")));

extern bool threads_are_halting;

Thread *thread_add(void);
void thread_wait_for_halt(Thread *thread);

/* NULL if there is no memory for it, or if the first thread kept its lock for seconds when a second
 * came. */
static inline Thread *thread_self(void)
{
    return LIKELY(this_thread.thread) ? this_thread.thread : thread_add();
}

static inline void thread_lock(Thread *thread)
{
    this_thread.has_lock = true;
    if (__libc_single_threaded)
        __atomic_store_n(&thread->is_locked, true, __ATOMIC_RELAXED);
    else
        __atomic_exchange_n(&thread->is_locked, true, __ATOMIC_SEQ_CST);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (UNLIKELY(__atomic_load_n(&threads_are_halting, __ATOMIC_SEQ_CST)))
        thread_wait_for_halt(thread);
}

static inline void thread_unlock(Thread *thread)
{
    __atomic_store_n(&thread->is_locked, false, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    this_thread.has_lock = false;
}

/* Takes every lock, and folds every tally in. Threads run on until they next allocate or free. The
 * caller holds no lock. False, with none taken, if a thread has kept its own for seconds, as after
 * a longjmp out of a signal handler. */
bool threads_halt(void);
void threads_resume(void);

/* These are for a halt. The last is for the child of a fork. */
bool threads_are_all_counted(void);
void threads_forget_stacks(void);
void threads_keep_only_self(void);
