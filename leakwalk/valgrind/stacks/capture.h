/* The calling context of a thread, by whichever way the user chose. */
#pragma once

#include "valgrind/platform/registers.h"
#include "valgrind/stacks/scripts.h"

typedef enum { CAPTURE_SHADOW, CAPTURE_FP, CAPTURE_UNWIND } CaptureMode;

typedef struct {
    CaptureMode mode;
    UInt depth; /* The walkers stop after this many calls. */
    Bool verify;
    Bool has_scripts; /* `scripts_stacks` has been set. */
} CaptureOptions;

extern CaptureOptions capture_options;

ContextId capture_caller_slowly(void);

/* In a helper at a function's first instruction: the stack from the function's caller outwards. */
static inline ContextId capture_caller(void)
{
    if (LIKELY(capture_options.mode == CAPTURE_SHADOW && !capture_options.verify &&
               !capture_options.has_scripts))
        return shadow_context(running_state->tool.top);
    return capture_caller_slowly();
}

/* The stack from a thread's next instruction, as after a system call or at a breakpoint. */
ContextId capture_thread(ThreadId thread);
