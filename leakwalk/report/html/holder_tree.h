/* The page's tree of holders: what retains what, with like blocks folded into one node. Lost blocks
 * are under those that lead to them. Node 0 is the top, and a parent comes before its children.
 * Nodes that read the same are one, so two runs share a tree and can be compared. */
#pragma once

#include "core/graph/graph.h"
#include "report/html/frame_table.h"

typedef struct {
    json_object *rows;
    FrameTable *frames;
    HashTable nodes;
} HolderTree;

/* Adds the key "holders". */
HolderTree holder_tree_in(json_object *data, FrameTable *frames);

/* Gives each block's node, in the graph's arena. */
unsigned *holder_tree_add(HolderTree *tree, const Graph *graph);

void holder_tree_destroy(HolderTree *tree);
