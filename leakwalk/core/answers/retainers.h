/* The roots and the blocks that retain the most. */
#pragma once

#include "core/graph/dominators.h"

typedef struct {
    NodeId node;
    Share retained; /* Besides the node itself. */
} Retainer;

/* In the graph's arena. */
typedef struct {
    Array *roots, *blocks; /* Of Retainer, most bytes first. */
    Share shared;          /* What no one root retains, since several hold it. */
    Share doubtful;        /* The part of all that which no sure pointers lead to. */
} Retainers;

/* Up to `most` of each. */
Retainers retainers_find(const Graph *graph, const Retention *retention, unsigned most);
void retainers_print(Output *out, const Graph *graph, const Retainers *retainers);
