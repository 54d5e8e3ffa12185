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
