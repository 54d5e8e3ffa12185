/* Works out, for each block that a walk has found lost, which line should have freed it. Its last
 * event says only where to start looking. */
#pragma once

#include "core/graph/graph.h"
#include "record/track/pointers/last_events.h"

/* The note that says no more than the event. */
Note loss_plain_note(PointerEvent event);

/* Improves the notes of the graph's lost blocks. */
void losses_explain(Graph *graph);
