/* The page's chains, lost cycles and clues. */
#pragma once

#include "core/graph/graph.h"
#include "report/html/frame_table.h"

#define NO_CHAIN (~0U)

/* Adds the keys "chains", "cycles" and "clues". Gives, by block, the number of its chain, or
 * NO_CHAIN if that is one of the many small ones that are left out. That is in the graph's arena.
 */
unsigned *chain_data_add(json_object *walk, FrameTable *frames, const Graph *graph);

/* The same for an Array of Chain that a file of format 1 has. */
void chain_data_add_saved(json_object *walk, FrameTable *frames, const Array *chains);

/* Such as "next or prev". NULL if they have no names. Interned. */
const char *fields_label(const FieldSet *set);
