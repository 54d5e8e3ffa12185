/* Works out, for each block that a walk has found lost, which line should have freed it. Its last
 * event says only where to start looking. */
#pragma once

#include "core/graph/graph.h"
#include "record/track/pointers/last_events.h"

/* The note that says no more than the event. */
Note loss_plain_note(PointerEvent event);

/* Adds where the pointer was, if that is a block. */
void loss_note_word(Note *note, WordDetail word);

/* The best note for an event. It reads code, so ask only in a walk. */
Note loss_explained(const FullEvent *event);

/* Improves the notes of the graph's lost blocks. */
void losses_explain(Graph *graph);
