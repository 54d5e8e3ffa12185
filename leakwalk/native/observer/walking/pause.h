/* Brings the process to rest, and finds each thread's registers and the live part of its stack.
 *
 * Most threads rest by themselves: see native/library/hooks/pauses.h. One that does not is stopped
 * with ptrace, but only if it could not tell. Any other is left alone, and its registers are not
 * known.
 */
#pragma once

#include "core/base/array.h"
#include "native/observer/process/tracing.h"

typedef enum {
    THREAD_MOVING,    /* Nothing is known of it. */
    THREAD_ASLEEP,    /* It may wake at any time, and only its stack pointer is known. */
    THREAD_UNTOUCHED, /* It has not run since the attach, so its registers hold no block of ours. */
    THREAD_WAITING,   /* Its registers are on its stack. */
    THREAD_STOPPED,   /* They are in `traced`. */
} ThreadRest;

typedef struct {
    Traced traced;
    int inner_id;
    ThreadRest rest;
    Addr sp; /* Where its stack is live from, or 0. */
    bool is_seized;
} SeenThread;

typedef struct {
    Array *threads;   /* Of SeenThread. */
    unsigned unknown; /* How many have registers that may matter, and are not known. */
    bool is_whole;    /* None can change the heap, and none is half way through a realloc. */
} Pause;

/* After an attach. */
void pause_note_sleepers(void);

/* A brief pause ends by itself after LONGEST_PAUSE_MS. The threads last until the next. */
Pause pause_begin(bool is_brief);

/* False if it had ended by itself. Does nothing if there is none. */
bool pause_end(void);

/* Has some thread take a pending signal, if one can be stopped without its noticing. */
bool pause_discard_signal(int signal);

/* How many threads the program has. */
unsigned pause_count_threads(void);
