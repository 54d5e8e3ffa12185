/* Who takes or releases a reference. That is seldom the function that steps the count, such as
 * g_object_ref, which only does as it is told. Such a *helper* is known by its behaviour: it steps
 * one way only, and either does nothing else or serves callers whose references come back.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/track/counters.h"
#include "record/track/spots.h"

void takers_note_step(ContextId context, CounterId counter, bool is_rise);

/* A block that the context took a reference to has ended. False if that was known. */
bool takers_note_release(ContextId context);
bool takers_is_ever_released(ContextId context);

typedef struct {
    Spots spots;
    HashTable functions, answers;
} Takers;

/* Surveys the contexts of all counts so far. The result lasts as long as the arena. */
Takers *takers_survey(Arena *arena);

/* The innermost spot of a step that is in no helper, and in no standard library. */
const Spot *taker_of(Takers *takers, ContextId context, bool is_rise);
