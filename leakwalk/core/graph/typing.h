/* What debug info says of a graph's blocks and pointers. A host that can read it gives the graph a
 * Typing, which does its work at the first question, so other answers do not pay for it. */
#pragma once

#include "core/graph/graph.h"

typedef struct Typing {
    const char *(*type_of)(struct Typing *typing, NodeId block);
    const char *(*field_of)(struct Typing *typing, NodeId from, unsigned edge);
} Typing;

/* The block's type, or else its C++ class, or NULL. Interned and escaped, as the next is. */
const char *graph_type_label(const Graph *graph, NodeId block);

/* The field of a block or of a global that holds an edge, such as "next" or "slots[3].name". NULL
 * if it is not known. */
const char *graph_field_label(const Graph *graph, NodeId from, unsigned edge);
