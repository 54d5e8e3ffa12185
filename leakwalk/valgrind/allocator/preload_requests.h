/* The client requests by which our functions in the preload object ask the tool. Each has one
 * argument, which is the address of the answer. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_clreq.h"

enum {
    PRELOAD_ASKS_CALL = VG_USERREQ_TOOL_BASE('L', 'W') + 0x8000,
    PRELOAD_ASKS_USAGE,
};

/* About the thread's latest call to a replaced function. */
typedef struct {
    /* If it failed: what it gives, and what errno becomes unless that is 0. */
    UWord result;
    Int error;
    /* Those of the library that was called, since dlmopen can load several. NULL if it has none. */
    Int *(*errno_location)(void);
    Int (*fprintf)(void *stream, const HChar *format, ...);
    Int (*dprintf)(Int descriptor, const HChar *format, ...);
} PreloadCall;

typedef struct {
    SizeT mapped, used; /* Padding counts as used. */
    SizeT free_spans;
    SizeT free_slots, free_slot_bytes;
    SizeT releasable;
} PreloadUsage;

/* The function that ends a failed call, in place of the replacement's body. */
#define PRELOAD_FAIL _leakwalk_fail

/* A run of addresses, each of which can stand in for a function: see valgrind/watch/trampolines.h.
 */
#define PRELOAD_TRAMPOLINES _leakwalk_trampolines
#define PRELOAD_TRAMPOLINE_COUNT 32
#define PRELOAD_TRAMPOLINE_BYTES 4
