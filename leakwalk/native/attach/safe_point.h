/* Finds a thread that can be stopped unnoticed, and that can call dlopen and malloc.
 *
 * That is one that sleeps in a system call which can be resumed, other than a wait for a lock, or
 * one that runs outside libc, the loader and the allocator. It must not be in a signal handler,
 * since the signal may have interrupted any of those, and must have room on its stack. */
#pragma once

#include "core/base/array.h"
#include "native/observer/process/tracing.h"

/* Stops one. It waits for as long as there is hope, and otherwise refuses. False if the process
 * has ended or called exec. */
bool safe_point_stop(const Array *objects, Traced *thread);
