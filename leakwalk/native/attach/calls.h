/* Has one stopped thread of the process call functions, while the others run on. When it is given
 * back, its registers and signal mask are as they were, and a system call that it slept in goes on.
 * If we die at any moment, it finishes the present call and goes back by itself. */
#pragma once

#include "native/observer/process/tracing.h"

/* How much of its stack the thread must have left. */
enum { CALLS_STACK_BYTES = 96 * 1024 };

/* `spare_code` has room for WAY_BACK_CODE_BYTES. The thread is let go if this refuses. */
void calls_begin(const Traced *thread, Addr spare_code);

/* Copies to the thread's stack, to last until calls_end. */
Addr calls_push(const void *bytes, size_t size);

/* Sees each system call that a function makes, before the kernel does. False gives the function up
 * there and then. */
typedef bool CallWatcher(const Wait *call);

/* With signals held back. `watch` can be NULL. If the function faults, this gives the thread back
 * and refuses. */
Addr calls_make(Addr function, Addr first, Addr second, CallWatcher *watch);

/* For a watcher: has the thread make another system call in place of that, and gives its result. */
long calls_replace(long number, Addr first, Addr second);

void calls_end(void);
