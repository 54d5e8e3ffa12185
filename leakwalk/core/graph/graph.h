/* The pointer graph, and what it says of each block.
 *
 * A node is a block or, numbered after the blocks, a root. An edge is an aligned word that points
 * at or into a block. It is *firm* if it points at the start, or a heuristic vouches for it.
 *
 * The kinds are memcheck's. A block is reachable if firm edges lead to it from a root, and possibly
 * lost if only other paths do. Of the rest, one is indirectly lost if another lost block leads to
 * it, and otherwise definitely lost; in a cycle that nothing enters, that is the lowest block. */
#pragma once

#include "base/text.h"
#include "walk/blocks.h"
#include "walk/roots.h"

typedef UInt Edge;
#define EDGE_LOOSE 0x80000000U /* Not firm. */
#define EDGE_TARGET(edge) ((edge) & ~EDGE_LOOSE)

typedef struct {
    Addr address; /* Of the word; for a register, 0. */
    Addr value;
} Pointer;

typedef struct {
    Blocks blocks;
    XArray *roots;    /* Of Root. */
    Table root_words; /* Of Pointer: one for each edge of a root. */
    UInt node_count;
    UInt *first_edge; /* By node, and one more. */
    Table edges;      /* Of Edge. */
    UInt heuristics;

    UChar *kind; /* By block: a LeakKind. */
    /* By block: the one before it on its shortest chain, from the most trusted kind of root that
     * has a firm one. A definitely lost block has NO_NODE, and heads the chains of those that it
     * leads to. */
    NodeId *holder;
} Graph;

/* O(words of roots and blocks). The graph is good until the program runs again. A long walk
 * reports its progress, if there is a printer. */
Graph graph_build(UInt heuristics, Printer progress_printer);
void graph_destroy(Graph *graph);

static inline Edge graph_edge(const Graph *graph, UInt index)
{
    return *TABLE_AT(Edge, graph->edges, index);
}

static inline const Root *graph_root(const Graph *graph, NodeId node)
{
    return node < graph->blocks.count ? NULL
                                      : ARRAY_AT(Root, graph->roots, node - graph->blocks.count);
}

static inline SizeT graph_size(const Graph *graph, NodeId node)
{
    return node < graph->blocks.count ? block_size(&graph->blocks.at[node]) : 0;
}

static inline ContextId graph_context(const Graph *graph, NodeId block)
{
    return site_by_id(graph->blocks.at[block].site)->context;
}

/* By block: the root or lost block that its chain starts at. The caller frees it. O(blocks). */
NodeId *graph_chain_tops(const Graph *graph);

/* An XArray of the Pointers by which one node points into a block, which the caller deletes. */
XArray *graph_pointers_between(const Graph *graph, NodeId from, NodeId to);
