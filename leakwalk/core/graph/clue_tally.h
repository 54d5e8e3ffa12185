/* Sums the notes on some of a graph's blocks into clues. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    const Graph *graph;
    HashTable stacks;
} ClueTally;

static inline ClueTally clue_tally(const Graph *graph)
{
    return (ClueTally){graph, .stacks.arena = graph->arena};
}

/* How a block was lost counts only if it is definitely lost. O(log notes). */
void clue_tally_add(ClueTally *tally, NodeId block);

/* Any block of a lost cycle can be the one at fault, so all count for its definitely lost block. */
void clue_tally_add_with_cycle(ClueTally *tally, NodeId block);

/* Ends the tally. Gives an Array of Clue, or NULL if there is none. The first is the answer.
 * The best grade comes first. Within one, references do, since the last pointer to a counted
 * block is mostly dropped by a line that did right. Then the largest come first, and what is not
 * known last. */
Array *clue_tally_finish(ClueTally *tally, Arena *arena);
