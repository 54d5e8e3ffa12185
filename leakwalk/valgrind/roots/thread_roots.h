/* Which of a thread's registers and stack are live, while it runs and after it has ended. */
#pragma once

#include "core/base/containers.h"
#include "valgrind/arch/arch.h"

typedef struct {
    ThreadId thread; /* VG_INVALID_THREADID if it has stopped. */
    UInt serial;
    Bool has_finished;
    Addr low, sp, high; /* Its stack is dead in [low, sp), and live in [sp, high). */
    Addr thread_pointer;
    Addr registers[ARCH_GENERAL_COUNT];
} ThreadRoots;

/* The thread has called exit. From here on its stack is taken as it is now, because exit's own
 * frames would expose whatever deeper calls once left there. */
void thread_roots_note_exit_call(ThreadId thread);

/* `with_process` if it was stopped and did not finish: what it held then still counts. */
void thread_roots_note_end(ThreadId thread, Bool with_process);

/* A new thread, or a new mapping, may be using a finished thread's stack. */
void thread_roots_note_start(ThreadId thread);
void thread_roots_forget(Addr start, SizeT length);

/* An Array of ThreadRoots, in an arena. */
Array *thread_roots_all(Arena *arena);
