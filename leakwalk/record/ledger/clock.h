/* The profile's time, in the unit that --time-unit asks for, and the time on the wall. The recorder
 * moves it. */
#pragma once

#include "core/model/run.h"
#include "core/model/snapshot.h"

typedef struct {
    ULong base;
    TimeUnit unit;
    const Addr *ticks;  /* Counted by the running code, and not yet in `base`. Can be NULL. */
    ULong milliseconds; /* Since the start. It may lag a little. */
} Clock;

static inline ULong clock_now(const Clock *clock)
{
    return clock->base + (clock->ticks ? *clock->ticks : 0);
}

static inline Moment clock_moment(const Clock *clock)
{
    return (Moment){clock_now(clock), clock->milliseconds};
}
