/* A block that is still reachable may have more references than pointers. The rest are leaked,
 * however it is held. */
#pragma once

#include "core/graph/graph.h"

/* Makes a clue of each note whose block has no more pointers than its `others`. O(notes), or
 * O(blocks + edges) if any note has those. */
void unheld_references_find(Graph *graph);
