/* Finds the pointers into blocks that are no accident, from the graph's shape alone. There are two
 * kinds:
 *
 * - A line's blocks are held at the same few small offsets, as with a length header or an embedded
 *   list node. One pointer, or pointers to one block, never show that.
 * - A pointer goes to the control bytes of a SwissTable, as Rust's hashbrown lays one out. */
#pragma once

#include "core/graph/graph.h"

/* A bit for each edge, set for those loose ones. NULL if no block is possibly lost, or none is
 * found. The graph's kinds need only say which blocks are reachable and which possibly lost.
 * O(nodes + edges), and one byte a block while it works. */
uint8_t *offsets_find_sure(const Graph *graph);
