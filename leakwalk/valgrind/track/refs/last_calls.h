/* Finds the call that was to end a lost block, among the last in its history: its own destructor,
 * or the teardown of a holder. */
#pragma once

#include "core/graph/graph.h"
#include "record/track/refs/followed_blocks.h"
#include "valgrind/track/refs/habits.h"
#include "valgrind/track/teardown.h"

/* What has been read of the outcomes' code, in one walk. */
typedef struct {
    Habits *habits;
    HashTable ways, teardowns, removals;
} Readings;

/* Its user surveys the habits, once they are needed. */
static inline Readings readings_start(Arena *arena)
{
    return (Readings){.ways.arena = arena, .teardowns.arena = arena, .removals.arena = arena};
}

/* It is traced from the function's entry, or else from the call that gave it the reference. */
const WayOut *readings_way_out(Readings *readings, const Outcome *outcome);

/* For a counted block: a function that was given it and has no code, or a teardown that left its
 * reference in a holder, at any time. The note has no context if there is none. */
Note last_calls_debt(Readings *readings, const Followed *followed);

/* Whether nothing has been done with the block since a call, other than by its callers. */
Bool last_calls_include(Habits *habits, const Followed *followed, const HistoryEntry *entry);

/* Improves the notes of where lost blocks' last pointers went, once losses.h has. */
void last_calls_explain(Graph *graph);
