/* Walks that note what holds a pile while it is still there, since a program can free it all before
 * it ends. The notes go to the recording. Only work and sizes decide when, and never the clock.
 *
 * A walk is costly, and a pile that stays has the leak check's. So one is made only for a pile that
 * no walk has seen, and only
 * - as the heap or the work grows, if the walk is cheap beside the work so far;
 * - for a service's steady growth, which is a leak;
 * - as the heap begins to fall, for a pile that is steady or large. */
#pragma once

#include "core/graph/graph.h"
#include "record/ledger/look_schedule.h"

/* Whether the options ask for a verdict that has holders. */
bool holder_walks_are_wanted(void);

/* Looks, if that is due. Gives the heap's size for the next turn, and sets the heap's `fall_bytes`
 * and the recording's `alarm_work`. The native library keeps a schedule of its own instead. */
ULong holder_walks_take_turn(void);

void holder_walks_look(Look look);

/* Whether a recorder outside the process should have it wait for that. */
bool holder_walks_may_hold_up(Look look);

/* The program is about to free its data. This also walks for piles that are known, to have their
 * clues and their graph, if that is cheap or the leak check will be left nothing to walk. */
void holder_walks_note_teardown(bool frees_all);

/* For a walk that has another purpose. */
void holder_walks_use(const Graph *graph);
