/* An *activation* is one function's part in a call that has to do with a followed block. After a
 * tail call, a frame has one for each function. */
#pragma once

#include "valgrind/track/paths.h"

/* How many blocks the run has allocated and freed. Both wrap. */
typedef struct {
    UInt births, deaths;
} Turnover;

extern Turnover turnover;

typedef struct Activation {
    struct Activation *next; /* In its bucket. */
    struct Activation *before_tail_call;
    Addr sp, return_address;
    Addr function;
    Addr entered_by; /* A tail call's jump, or 0. */
    FramePath path;  /* Once it has left. */
    Turnover at_start;

    struct Balance *balances;
    Array *sightings, *holders; /* See holder_calls.h. Both are kept for the record's next use. */
} Activation;

/* Each activation ends in a call of this, which leaves it with no balances or sightings. The frame
 * is NULL if a longjmp or an exception has left the call. */
void activations_start(void (*end)(Activation *activation, Frame *frame));

/* NULL if the frame has none. */
Activation *activation_in(const Frame *frame);

/* Adds one if there is none. NULL if the frame is no call. */
Activation *activation_for(Frame *frame, Addr function);

/* A function starts in a frame that was another's. False for a jump to a clone of that function,
 * which takes its place, or back to its start. */
Bool activations_follow_tail_call(Frame *top, Addr function);
