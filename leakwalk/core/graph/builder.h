/* The sink that keeps a graph in memory. */
#pragma once

#include "core/graph/sink.h"

typedef struct {
    GraphSink sink;
    Graph *graph;
    NodeId next_block;
    Table first_root_edges;
    HashTable origins;
    unsigned recent_origins[256]; /* By a hash of the context. */
} GraphBuilder;

GraphBuilder graph_builder(Arena *arena);

/* Gives each block its kind and its holder too. */
Graph *graph_finish(GraphBuilder *builder);

/* Gives a finished graph one more root, with a loose pointer to each of an Array of NodeId. The
 * kinds and holders are found again. */
void graph_add_doubt(Graph *graph, const Root *root, const Array *blocks);
