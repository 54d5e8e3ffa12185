/* The blocks of libstdc++'s containers, known by how they point at each other. */
#pragma once

#include "core/graph/graph.h"

typedef enum {
    SHAPE_NONE,
    SHAPE_TREE_NODE,
    SHAPE_LIST_NODE,
    SHAPE_HASH_NODE,
    SHAPE_BUCKETS,
    SHAPE_VECTOR,
    SHAPES,
} Shape;

/* A Shape for each block, in the graph's arena. O(nodes + edges). */
uint8_t *shapes_find(const Graph *graph);

/* Interned. */
const char *shape_name(Shape shape);
