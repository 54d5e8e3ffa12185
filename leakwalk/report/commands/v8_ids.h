/* The ids of a V8 heap snapshot's nodes, by which viewers compare two snapshots.
 *
 * An id has 32 bits, and must follow from a block's address and epoch alone, since each snapshot is
 * written with no sight of the others. So two blocks can ask for the same one. The older gets it,
 * and the other is *displaced* to a free one, which it may not have in another snapshot. Within
 * about 2 GB of malloc's addresses (1 GB with 32-bit pointers), no block of the first 16 epochs is.
 */
#pragma once

#include "core/graph/graph.h"

enum {
    V8_RESERVED_IDS = 32, /* No node of the graph has a lower id. */
    V8_MOST_NODES = 100000000,
};

typedef struct {
    uint32_t *of_node; /* In the graph's arena. No two are equal. */
    unsigned displaced_blocks;
    /* Odd, above the others and, in the first 16 epochs, below those of all blocks born later.
     * DevTools tells what was allocated between two snapshots by the highest odd id of each. */
    uint32_t boundary;
} V8Ids;

/* Expected O(nodes), of which there are at most V8_MOST_NODES. */
V8Ids v8_ids_assign(const Graph *graph);
