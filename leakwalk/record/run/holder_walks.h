/* Walks that note what holds a pile while it is still there, since a program can free it all before
 * it ends. None is made unless something grows. The notes go to the recording. */
#pragma once

#include "core/graph/graph.h"

/* Whether the options ask for a verdict that has holders. */
bool holder_walks_are_wanted(void);

/* The heap or the work has doubled. It walks only for a pile that has no note yet, and only while
 * all such walks are estimated to take little of the run's time. */
void holder_walks_note_doubling(void);

/* The program is about to free its data. `is_bounded` leaves out a walk that would add more than a
 * fiftieth to the run's time. */
void holder_walks_note_teardown(bool is_bounded);

/* For a walk that has another purpose. */
void holder_walks_use(const Graph *graph);
