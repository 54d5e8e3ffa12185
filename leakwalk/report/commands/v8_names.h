/* What a V8 heap snapshot calls the nodes and edges of a graph. Each name is a string's number. */
#pragma once

#include "core/graph/graph.h"
#include "report/commands/v8_strings.h"

typedef struct {
    const Graph *graph;
    V8Strings *strings;
    struct OriginLabel *latest_of_origin;
    HashTable classes;
    struct EdgeName *recent_edges;
} V8Names;

/* In the graph's arena. */
V8Names v8_names_start(const Graph *graph, V8Strings *strings);

/* Viewers group blocks by this. It is their type, their line, or for an array both, after a word on
 * those that are lost, garbage or ignored. */
unsigned v8_node_name(V8Names *names, NodeId node);

/* The field, or else the offset, and how far into its target it points. */
unsigned v8_edge_name(V8Names *names, NodeId from, unsigned edge);
