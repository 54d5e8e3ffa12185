/* Says why blocks are still held: the shortest chain from a root, with like links folded. */
#pragma once

#include "base/text.h"
#include "walk/folding.h"

typedef struct {
    UInt most_chains;
    Bool as_picks; /* The blocks are random picks, and are counted and not summed. */
} ChainStyle;

/* `blocks` is an XArray of NodeId, which this deletes. `chains` folds the graph's holders. */
void chains_explain(Printer print, Folding *chains, XArray *blocks, ChainStyle style);
