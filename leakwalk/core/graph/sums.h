/* A graph's blocks, summed by context. Ignored ones are left out. The usages are in lasting memory.
 */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"

Array *graph_usage(const Graph *graph);

/* Gives a profile that has no leak kinds those of the graph. */
void graph_add_leak_kinds(const Graph *graph, Profile *profile);
