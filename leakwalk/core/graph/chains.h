/* Finds why blocks are still held: the shortest chain from a root, with like links folded. */
#pragma once

#include "output/chain.h"
#include "profile/shares.h"
#include "walk/folding.h"

typedef struct {
    UInt most_chains;
    Bool as_picks; /* The blocks are random picks, and are counted and not summed. */
} ChainStyle;

/* Adds a Chain to `found` for each of the largest groups of `blocks`, an XArray of NodeId, and
 * gives the sum of the others. `chains` folds the graph's holders. */
Share chains_find(XArray *found, Folding *chains, const XArray *blocks, ChainStyle style);
