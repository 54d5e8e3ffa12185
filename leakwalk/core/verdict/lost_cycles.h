/* Which block of a lost cycle counts as definitely lost goes by address, and so by allocator. A
 * finding blames the cycle's largest block, so that every run names the same line. */
#pragma once

#include "core/graph/graph.h"

/* For each context, the one that its definitely lost blocks are blamed on: itself, unless they all
 * head cycles. The graph can be NULL. Free it with platform_release. O(contexts + blocks), and
 * O(edges) more if a lost block leads to another. */
ContextId *lost_cycles_blame(const Graph *graph);
