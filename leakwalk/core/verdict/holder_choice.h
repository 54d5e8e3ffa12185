/* Which of several holders a finding should name. Both are part of a walk, and O(blocks + edges).
 */
#pragma once

#include "core/graph/graph.h"

/* Whether it is a variable or a frame of the program's, and not of an installed library's. */
bool root_is_users(const Root *root);

/* A copy of the graph in which chains start at the user's roots, wherever those reach. */
const Graph *graph_from_users_roots(const Graph *graph);

/* `blocks` is an Array of NodeId, most of which are a cache's. Gives those of the holder that
 * accounts for so many added ones, or NULL if there is none. It is in the graph's arena. */
Array *blocks_of_growing_holder(const Graph *graph, const Array *blocks, Long added);
