/* Why a process cannot be attached to, and what to do about it. Nothing here stops it. */
#pragma once

#include "core/base/types.h"

/* Prints "leakwalk: cannot attach to process PID: " and the reason, and exits with 1. */
__attribute__((noreturn)) void refuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* Explains the errno of a failed attempt to trace a thread. */
__attribute__((noreturn)) void refuse_tracing(int thread, int error);

/* Opens `proc`, and gives the process's target. Refuses one that is not there, is not ours to
 * trace, is for another processor or, unless it is only to be inspected, is stopped. */
const char *open_or_refuse(int pid);

/* The start of a field in a thread's status file, as proc_field gives it. */
const char *thread_field(int thread, const char *name);
