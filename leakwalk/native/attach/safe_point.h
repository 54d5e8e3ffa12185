/* Finds a thread that can call dlopen and malloc: one that is not inside either already.
 *
 * That is a thread that is asleep in a system call, other than a wait for one of libc's locks, or
 * that is running code outside libc, the loader and the allocator. It must not be in a signal
 * handler either, since the signal may have interrupted any of those. */
#pragma once

#include "native/attach/thread.h"

/* Keeps trying for some seconds, and then refuses. */
void safe_point_borrow(pid_t pid, Thread *thread);
