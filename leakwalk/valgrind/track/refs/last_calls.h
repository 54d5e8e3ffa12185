/* Finds the call that was to end a lost block, among the last in its history: its own destructor,
 * or the teardown of a holder. */
#pragma once

#include "core/graph/graph.h"
#include "record/track/refs/followed_blocks.h"
#include "valgrind/track/refs/readings.h"

/* For a counted block: a function that was given it and has no code, or a teardown that left its
 * reference in a holder, at any time. The note has no context if there is none. */
Note last_calls_debt(Readings *readings, const Followed *followed);

/* The last call that was given the block, or NULL. */
const HistoryEntry *last_calls_latest(Habits *habits, const Followed *followed);

/* Whether nothing has been done with the block since a call, other than by its callers. */
Bool last_calls_include(Habits *habits, const Followed *followed, const HistoryEntry *entry);

/* Improves the notes of where lost blocks' last pointers went, once losses.h has. */
void last_calls_explain(Graph *graph);
