/* Reads the code of outcomes, once for each in a walk. */
#pragma once

#include "valgrind/track/refs/habits.h"
#include "valgrind/track/teardown.h"

typedef struct {
    Habits *habits;
    HashTable ways, teardowns, removals, borrowers;
} Readings;

/* Its user surveys the habits, once they are needed. */
static inline Readings readings_start(Arena *arena)
{
    return (Readings){.ways.arena = arena,
                      .teardowns.arena = arena,
                      .removals.arena = arena,
                      .borrowers.arena = arena};
}

/* It is traced from the function's entry, or else from the call that gave it the reference. */
const WayOut *readings_way_out(Readings *readings, const Outcome *outcome);

/* For an outcome with a `field`. */
const Teardown *readings_teardown(Readings *readings, const Outcome *outcome);

/* Whether the function has no code but its return. */
Bool readings_is_empty(const Outcome *outcome);

/* Whether it is in an installed library, such as GLib. */
Bool readings_is_installed(const Outcome *outcome);

/* Its real arguments. An empty function reads none, so its first is taken to be real, or a
 * destructor's second. */
UInt readings_arguments(Habits *habits, const Outcome *outcome);

/* A likely answer, at a way out of the outcome's call. */
Note readings_note(const WayOut *way, const Outcome *outcome, NoteKind kind);
