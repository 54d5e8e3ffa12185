/* Finds why blocks are still held: the shortest chain from a root, with like links folded. */
#pragma once

#include "core/graph/folding.h"

/* Serves any number of questions about one graph. */
typedef struct {
    Folding folding;
    uint8_t *counted_in; /* By node: the latest chain that counted it. */
    uint8_t chain_number;
    unsigned *holding_edge; /* By block: from its holder. NULL with no fields and no stores. */
} ChainFinder;

ChainFinder chain_finder(const Graph *graph);

/* Gives its large arrays back before the walk ends, for the next question to use. */
void chain_finder_destroy(ChainFinder *finder);

typedef struct {
    unsigned most_chains;
    bool as_picks;      /* The blocks are random picks, and are counted and not summed. */
    unsigned *chain_of; /* By block: gets the index in `found` of its chain. Can be NULL. */
} ChainStyle;

/* Adds a Chain to `found` for each of the largest groups of `blocks`, an Array of NodeId, and gives
 * the sum of the others. The chains' parts are in the same memory as `found`. Each costs those
 * blocks and their holders. */
Share chains_find(Array *found, ChainFinder *finder, const Array *blocks, ChainStyle style);
