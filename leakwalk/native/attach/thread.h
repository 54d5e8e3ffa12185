/* Borrows one thread of the process with ptrace, while the others run on. When it is given back,
 * its registers and signal mask are as they were, and a system call that it slept in goes on. */
#pragma once

#include <sys/types.h>

#include "native/observer/process/registers.h"

typedef struct {
    pid_t id;
    Registers registers;
    bool was_asleep; /* In the system call that `thread_wait` saw. */
    ULong blocked_signals;
    bool has_called;
} Thread;

/* Does not stop it. */
Wait thread_wait(pid_t id);

/* False if it has ended, or has a signal to handle first. */
bool thread_borrow(Thread *thread, pid_t id, const Wait *wait);

/* With signals held back. `stack` is the top of one, or 0 for the thread's own. If the function
 * faults, this gives the thread back and refuses. */
Addr thread_call(Thread *thread, Addr stack, Addr function, const Addr arguments[MOST_ARGUMENTS]);

void thread_give_back(const Thread *thread);
