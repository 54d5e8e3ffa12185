/* The calling thread's stack, inferred from unwind tables or, on ARM, from the code.
 *
 * Where a frame cannot be worked out, the stack ends there: it is short rather than wrong. Nothing
 * here calls malloc, waits for a lock or changes errno, so any thread or signal handler may call
 * it.
 *
 * Link with -static-libgcc, which keeps our copy of libgcc's unwinder apart from the program's.
 * That copy cannot run cleanups, so the library must have none. */
#pragma once

#include "core/base/types.h"

typedef struct {
    unsigned count;
    bool is_whole; /* It reached the first function of the thread or coroutine. */
} Unwound;

/* Comes before the others. */
void unwind_init(void);

/* Stores return addresses, innermost first, each with its Thumb bit. The first is in the caller of
 * this function. Code that a signal interrupted gets an address just past the start of the
 * instruction that it was at, as if that were a call. */
Unwound unwind_callers(Addr *returns, unsigned most);

/* Call it after code is unloaded, since other code may come to the same addresses. */
void unwind_forget_code(void);
