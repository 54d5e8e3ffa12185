/* How a borrowed thread gets back to the program by itself, should we be killed.
 *
 * Each call that it makes for us returns to a few instructions of ours. They pass the result to
 * getpid, where we catch the thread, and then call rt_sigreturn, with a signal frame that we have
 * made from the thread's registers. */
#pragma once

#include "native/observer/process/tracing.h"

enum { WAY_BACK_CODE_BYTES = 32 };

extern const char way_back_code[WAY_BACK_CODE_BYTES] __attribute__((visibility("hidden")));

/* One of ptrace's sets of registers. */
typedef struct {
    size_t size; /* 0 if the processor lacks it. */
    _Alignas(16) char bytes[16 * 1024];
} RegisterSet;

/* All of a thread that a call may change. */
typedef struct {
    Traced traced;
    ULong blocked_signals;
    RegisterSet others[2]; /* Those of registers_other_sets. */
} ThreadContext;

/* Writes the signal frame below `top`, and gives its start, or 0. */
Addr way_back_write_frame(const ThreadContext *context, Addr top);

/* Makes a call that registers_call has set up return to the code. */
bool way_back_set(Registers *registers, Addr code, Addr frame);

/* For a thread that has stopped as it enters a system call: has it make another. `arguments` can be
 * NULL, or has the first two. */
void way_back_replace_call(int thread, long number, const Addr *arguments);
