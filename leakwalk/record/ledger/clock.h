/* The profile's time, in the unit that --time-unit asks for, and the time on the wall. */
#pragma once

#include "base/registers.h"
#include "profile/snapshot.h"

typedef struct {
    TimeUnit unit;
    ULong base;         /* The time, less the instructions of this time slice. */
    ULong milliseconds; /* Since the start. It moves only between time slices. */
} Clock;

extern Clock profile_clock;

void clock_init(TimeUnit unit);

/* Around each stay in generated code. */
void clock_start_running(ULong blocks_run);
void clock_stop_running(void);

/* After anything that may have taken long. */
void clock_note_wait(void);

/* No instructions are counted unless they are the unit. */
static inline ULong clock_now(void)
{
    return profile_clock.base + (running_state ? running_state->tool.instructions : 0);
}

static inline void clock_add_bytes(SizeT moved)
{
    if (profile_clock.unit == TIME_BYTES)
        profile_clock.base += moved;
}

/* Adds the code that counts instructions, if they are the unit. */
IRSB *clock_instrument(IRSB *original);
