/* Pointers into a block that hold it as surely as one to its start. A block's first two words show
 * which those are, and are read once, since millions of pointers can lead into a pool's chunks. */
#pragma once

#include "core/model/heuristics.h"
#include "record/scan/block_numbers.h"
#include "record/scan/classes.h"

typedef struct {
    const BlockNumbers *numbers;
    Classes *classes;
    unsigned heuristics;
    uint8_t *layouts; /* By block: what its first words have shown. It starts zeroed. */
} Interiors;

/* `start` is that of the block. */
bool interior_pointer_holds(Interiors *interiors, NodeId block, Addr start, Addr pointer);
