/* Ways to work a stack out from registers and memory, for when it has not been recorded.
 * Both stop at the first frame that they cannot be sure of. */
#pragma once

#include "core/model/calls.h"
#include "valgrind/platform/valgrind_api.h"

/* A return address and registers, as if the function were making a call there. */
typedef struct {
    ThreadId thread;
    Addr return_address;
    Addr sp;
} WalkStart;

enum { WALK_MOST_CALLS = 500 };

typedef struct {
    CallKey calls[WALK_MOST_CALLS]; /* Innermost first; there is always one. */
    UInt count;
    Bool whole; /* It reached the function that the thread started in. */
} Walk;

/* Valgrind's unwinder, for as long as it has unwind tables to go by. */
void walk_unwind_tables(WalkStart start, UInt most, Walk *walk);

/* The chain of frame pointers, for as long as each function is seen to keep one. Never faults. */
void walk_frame_pointers(WalkStart start, UInt most, Walk *walk);
