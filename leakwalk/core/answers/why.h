/* Answers to "why is it still held", each about a different choice of blocks. */
#pragma once

#include "core/graph/chains.h"

void why_address(Output *out, const Graph *graph, Addr address);

/* The blocks that have a matching function anywhere in their stack. */
void why_function(Output *out, const Graph *graph, const char *pattern);

/* The first `most` lines of a usage's ranking, and of those only the blocks born in `since` or
 * later. Gives how many it explained. */
size_t why_lines(Output *out, const Graph *graph, const Array *usage, unsigned most, Epoch since);

/* Picks bytes of the heap, each as likely as any other. */
void why_random(Output *out, const Graph *graph, unsigned picks, unsigned seed);

/* An Array of Chain, in `arena`, for the first lines of a usage's ranking. */
Array *why_find_chains(const Graph *graph, const Array *usage, unsigned most_lines, Arena *arena);
