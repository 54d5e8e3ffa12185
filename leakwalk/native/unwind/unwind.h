/* The calling thread's stack, inferred from unwind tables or, on ARM, from the code.
 *
 * Where a frame cannot be worked out, the stack ends there: it is short rather than wrong. Nothing
 * here calls malloc, waits for a lock or changes errno, so any thread or signal handler may call
 * it, with an Unwinder that is not in use.
 *
 * Link with -static-libgcc, which keeps our copy of libgcc's unwinder apart from the program's.
 * That copy cannot run cleanups, so the library must have none. */
#pragma once

#include "native/unwind/steps.h"

/* A deeper stack keeps its innermost calls. */
enum { UNWIND_MOST_CALLS = 512 };

/* A frame as it is found. */
typedef struct {
    Addr pc, sp;
    Addr return_at; /* Where its caller's pc is. */
    bool is_plain;  /* That place follows from the pc and the stack pointer alone. */
} FoundFrame;

/* The latest stack, and what it leaves for the next. A zeroed one is ready. */
typedef struct {
    /* Return addresses, outermost first, each with its Thumb bit. The last is in the caller of
     * unwind_callers. Code that a signal interrupted gets an address just past the start of the
     * instruction that it was at, as if that were a call. */
    Addr returns[UNWIND_MOST_CALLS];
    unsigned count;
    bool is_whole; /* It reached the first function of the thread or coroutine. */
    /* How many of the first have stayed the same. Unwinding only lowers it. */
    unsigned unchanged;

    /* The rest is the unwinder's own. */
    unsigned plain; /* How many of the first frames are plain. */
    unsigned generation;
    Addr sps[UNWIND_MOST_CALLS], return_places[UNWIND_MOST_CALLS];
    FoundFrame found[UNWIND_MOST_CALLS]; /* Innermost first. */
    Readable readable;
    Steps steps __attribute__((aligned(64)));
} Unwinder;

/* Comes before the others. */
void unwind_init(void);

void unwind_callers(Unwinder *unwinder);

/* Call it after code is unloaded, since other code may come to the same addresses. */
void unwind_forget_code(void);
