/* The threads that have entered the library. */
#pragma once

#include "native/library/base/lock.h"
#include "native/library/counting/stacks.h"
#include "native/library/sharing/session.h"

typedef struct Thread {
    ThreadCounts *counts;                      /* In the counters of `session`. */
    unsigned generation, session, forgettings; /* That it has caught up with. */
    int kernel_id;
    struct Thread *next;

    Addr latest_block; /* If it is freed before the thread's next allocation, it was temporary. */
    unsigned milliseconds, stride, until_clock; /* Of its looks at the clock. */
    StackMemory stack;
} Thread;

typedef struct {
    Thread *thread;

    /* In the library or the allocator. A call from there, or from a signal handler that has
     * interrupted it, is passed on and not recorded. */
    volatile bool is_inside;
    bool frees_quietly; /* A free is counted, and the allocator is not told. */
    Long until_sample;
    ULong random;
} ThreadState;

extern __thread ThreadState this_thread;

/* It changes with each session, and when code is unloaded. */
extern unsigned threads_generation;

/* The only thread that the process has had, or NULL once there has been a second. */
extern Thread *only_thread;

Thread *thread_refresh(void);

/* NULL if there is no memory for it. The caller is inside the library, and holds no lock. */
static inline Thread *thread_self(void)
{
    Thread *thread = this_thread.thread;

    return LIKELY(thread &&
                  thread->generation == __atomic_load_n(&threads_generation, __ATOMIC_RELAXED))
               ? thread
               : thread_refresh();
}

/* See ThreadStatus. */
static inline void thread_set_resizing(Thread *thread, bool is_resizing)
{
    __atomic_store_n(&thread->counts->status.is_resizing, is_resizing, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Of this thread, if it has one in the present session. It needs no lock. */
ThreadStatus *thread_status(void);

/* No other thread is in the library meanwhile. After a fork the other threads' records are free. */
void threads_start_session(bool is_fork, bool is_only_thread);

void threads_note_second(void);

/* Has each thread do so at its next call. The caller holds the recorder's lock. */
void threads_forget_stacks(void);

/* After dlclose: the same, if code has gone. */
void threads_note_unloading(void);
