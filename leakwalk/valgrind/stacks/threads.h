/* Ties Valgrind's threads, whose numbers it reuses, to their records. */
#pragma once

#include "record/heap/threads.h"
#include "valgrind/platform/valgrind_api.h"

void threads_init(void);

/* On the thread itself. */
void threads_start_running(ThreadId thread);
void threads_end(ThreadId thread);

/* In a child of fork, where only `survivor` is left. */
void threads_forked(ThreadId survivor);

/* 0 for a thread that has not run, or has ended. */
UInt thread_serial(ThreadId thread);

/* Escaped, and empty if the kernel will not say. */
const HChar *thread_name(ThreadRecord *record);

/* Whether a living thread's stack starts in [start, last]. */
Bool threads_have_stack_in(Addr start, Addr last);
