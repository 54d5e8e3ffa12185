/* Walks that note what holds a pile while it is still there, since a program can free it all before
 * it ends. The notes go to the recording.
 *
 * A look comes each time the work or the heap has grown by a fixed part, and so the clock plays
 * none. It applies the verdict's rules if the work has doubled, or if much has been gained outside
 * the piles that are known. It walks only for a pile that no walk has seen, and so mostly while the
 * heap is small. */
#pragma once

#include "core/graph/graph.h"

/* Whether the options ask for a verdict that has holders. */
bool holder_walks_are_wanted(void);

/* Whether a look is due. If so, it sets the next: at the heap's size that the second gives, or at
 * the recording's `alarm_work`. */
bool holder_walks_take_turn(void);
ULong holder_walks_next_size(void);

void holder_walks_look(void);

/* The program is about to free its data. This walks for piles that are known too, to have their
 * clues and their graph, unless that would add much to the run. It does not if the program is sure
 * to free all, and so leaves the leak check nothing to walk. */
void holder_walks_note_teardown(bool frees_all);

/* For a walk that has another purpose. */
void holder_walks_use(const Graph *graph);
