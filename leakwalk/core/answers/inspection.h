/* Close looks at a graph. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    NodeId from;
    unsigned edge;
} Referrer;

typedef struct {
    NodeId block;     /* NO_NODE if none holds the address. */
    Array *referrers; /* Of Referrer, in the graph's arena: the first hundred, roots first. */
    ULong count;      /* Of all. */
} Referrers;

/* The pointers to the block that holds an address. */
Referrers referrers_find(const Graph *graph, Addr address);
void referrers_print(Output *out, const Graph *graph, Addr address);

/* An Array of Rank, which the caller deletes: live totals by type, or else by C++ class. `unknown`
 * gets the rest. */
Array *types_find(const Graph *graph, Share *unknown);
void types_print(Output *out, const Graph *graph, unsigned most);
