/* Folds a tree of blocks, such as their chains or their dominators, into a small tree of links.
 *
 * Blocks are *like* if the same call allocated them for the same line of the user's, and
 * they have no different types or classes. In Python they must also
 * be under the same attribute, the nearest on their chains. Like blocks under one link share a
 * link. A block that is like one higher on its own chain joins that one's link, so a list or a tree
 * of any depth is one link, and no chain is longer than there are kinds of block. */
#pragma once

#include "core/graph/graph.h"

typedef unsigned LinkId;
#define NO_LINK (~(LinkId)0)

typedef struct {
    LinkId parent;     /* Has a smaller id. */
    NodeId example;    /* A root is a link by itself. */
    unsigned likeness; /* 0 for a root. */
    const char *name;  /* Of that attribute, or NULL. */
} Link;

typedef struct {
    const Graph *graph;
    const NodeId *above;
    LinkId *link_of;                      /* By node; made when first asked for. */
    struct Likeness **likeness_of_origin; /* That of its latest block. */
    const char **names; /* By block: that of its pointer from above. NULL if the graph has none. */
    Table links;
    HashTable by_parent, likenesses;
    Array *path;
} Folding;

/* `above` gives each block's parent, or NO_NODE. */
Folding folding_start(const Graph *graph, const NodeId *above);
void folding_destroy(Folding *folding);

/* Amortised O(1). */
LinkId folding_link_of(Folding *folding, NodeId node);
unsigned folding_likeness(Folding *folding, NodeId block);

static inline const Link *folding_link(const Folding *folding, LinkId id)
{
    return TABLE_AT(Link, folding->links, id);
}
