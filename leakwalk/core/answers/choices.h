/* The ways to choose some of a graph's blocks. Each choice is an Array of NodeId, in its arena. */
#pragma once

#include "core/graph/graph.h"

/* The block that holds an address, if there is one. */
Array *choose_address(const Graph *graph, Addr address);

/* Those that have a matching function anywhere in their stack, and were born in `since` or later.
 */
Array *choose_function(const Graph *graph, const char *pattern, Epoch since);

/* An Array of choices: one for each of the first `most` lines of a usage's ranking that hold any
 * bytes, with only the blocks born in `since` or later. O(blocks), however many lines. */
Array *choose_lines(const Graph *graph, const Array *usage, unsigned most, Epoch since);

/* The blocks of so many bytes of the heap, each as likely as any other. Empty if it has none. */
Array *choose_at_random(const Graph *graph, unsigned picks, unsigned seed);
