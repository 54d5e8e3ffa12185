/* Tells the blocks that were born since some moment from older ones, even at the same address. It
 * costs nothing until the first such moment, and then a column. The caller holds the recorder's
 * lock. */
#pragma once

#include "core/graph/graph.h"
#include "record/blocks/block.h"

/* Gives the epoch of the blocks that are born from now on. */
Epoch epoch_begin(void);

Epoch epoch_of(const Block *block);
