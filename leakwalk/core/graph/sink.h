/* Takes a graph piece by piece, so that what yields one need not know whether it is kept in memory
 * or written to a file. First comes the start, then each block in order, and then each root. A
 * block's notes follow it. Then come a node's pointers, in order of address. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    Addr start;
    size_t size;
    Origin origin; /* With no huge_size. */
    Epoch epoch;
} BlockFacts;

typedef struct GraphSink GraphSink;
struct GraphSink {
    void (*start)(GraphSink *sink, unsigned block_count, unsigned word_bytes);
    void (*block)(GraphSink *sink, const BlockFacts *block);
    void (*root)(GraphSink *sink, const Root *root);
    void (*pointer)(GraphSink *sink, const Pointer *pointer);
    void (*note)(GraphSink *sink, const Note *note);
};

/* Gives a sink a graph that is in memory. */
void graph_send(const Graph *graph, GraphSink *sink);
