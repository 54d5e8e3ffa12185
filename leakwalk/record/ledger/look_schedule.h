/* When to look for piles whose holders should be noted: as the heap begins to fall, and now and
 * then as it or the work grows. Only work and sizes decide, and never the clock.
 *
 * A recorder gives it a turn when the heap or the work passes one of its three limits. Most turns
 * only move those, so that a fall is measured from near the top. */
#pragma once

#include "core/blame/thresholds.h"

typedef enum { LOOK_NONE, LOOK_AT_GROWTH, LOOK_AT_FALL } Look;

typedef struct {
    ULong next_size, next_work, fall_size;
    ULong fall;                     /* From the latest turn's size down to `fall_size`. */
    ULong looked_size, looked_work; /* At the latest look. */
} LookSchedule;

/* A child of fork starts with its parent's heap and work. */
static inline LookSchedule look_schedule_start(ULong size, ULong work)
{
    return (LookSchedule){size + FIRST_LOOK_BYTES, .next_work = 2 * work + FIRST_LOOK_WORK};
}

/* A service may be killed at any time, so each of its turns is a look. */
static inline Look look_schedule_turn(LookSchedule *schedule, ULong size, ULong work,
                                      bool may_be_service)
{
    enum { FALL_PART = 32, GROWTH_PART = 16, LEAST_STEP = 16 * KB };
    bool has_fallen = size < schedule->fall_size;

    if (!has_fallen && size < schedule->next_size && work < schedule->next_work)
        return LOOK_NONE;
    /* A heap that rises and falls with each request must not be looked at for each. */
    schedule->fall = has_fallen ? 2 * schedule->fall : MAX(size / FALL_PART, LEAST_STEP);
    schedule->fall_size = size - MIN(schedule->fall, size);
    if (!has_fallen)
        schedule->next_size = MAX(size + MAX(size / GROWTH_PART, LEAST_STEP), FIRST_LOOK_BYTES);
    if (!has_fallen || work >= schedule->next_work)
        schedule->next_work = work + MAX(work / 4, FIRST_LOOK_WORK);
    if (!has_fallen && !may_be_service && size - size / 3 < schedule->looked_size &&
        work - work / 3 < schedule->looked_work)
        return LOOK_NONE;
    schedule->looked_size = size;
    schedule->looked_work = work;
    return has_fallen ? LOOK_AT_FALL : LOOK_AT_GROWTH;
}
