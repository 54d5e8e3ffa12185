/* Gives blocks their types, by following typed pointers from variables and from virtual tables. */
#pragma once

#include "core/graph/graph.h"
#include "report/types/catalog.h"

/* By block, in the graph's arena: its type, or NULL. O(blocks + edges), and it never recurses over
 * the heap. */
Type **infer_types(const Graph *graph, Catalog *catalog);
