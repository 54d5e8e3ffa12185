/* Stops single threads with ptrace. A stop makes some system calls return early or start their
 * timeout again, so the caller first asks what the thread is doing. */
#pragma once

#include "native/observer/process/registers.h"

/* False where a filter of our own system calls would kill us for trying, as systemd's does. The
 * first call must come before we have a second thread. */
bool tracing_is_possible(void);

/* What a thread sleeps in. Its number is negative if it runs, or if that cannot be known. */
Wait tracing_wait_of(int thread);

/* Whether the program could tell if that wait were broken off and resumed. */
bool tracing_would_disturb(const Wait *wait, unsigned word_bytes);

/* Whether it would then return with only part of its work done. Any other wait that is disturbed
 * only starts its timeout again. */
bool tracing_would_cut_short(const Wait *wait, unsigned word_bytes);

typedef struct {
    int id;
    Wait wait; /* As it was just before. */
    bool is_stopped;
    long signal; /* One that it was about to get. */
    Registers registers;
} Traced;

/* Asks it to stop. False, with errno set, if we may not. Only this thread of ours can go on with
 * it, and it is let go when this thread ends. */
bool tracing_interrupt(Traced *thread);

/* Whether it has stopped by now. If so it has its registers, and its wait will be resumed. */
bool tracing_has_stopped(Traced *thread, bool waits);

void tracing_let_go(const Traced *thread);

/* Has a stopped thread take a pending signal that it blocks, without delivering that. */
bool tracing_discard_signal(Traced *thread, int signal);
