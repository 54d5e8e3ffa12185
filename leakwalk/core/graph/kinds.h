/* Gives each block of a graph its kind and its holder. O(nodes + edges), with no recursion. */
#pragma once

#include "core/graph/graph.h"

void kinds_assign(Graph *graph);
