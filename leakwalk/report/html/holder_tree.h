/* The page's tree of holders: what retains what, with like blocks folded into one node. Lost blocks
 * are under those that lead to them. Node 0 is the top, and a parent comes before its children.
 * Nodes that read the same are one, so two runs share a tree and can be compared. */
#pragma once

#include "core/graph/graph.h"
#include "report/html/frame_table.h"

typedef struct {
    json_object *rows, *type_rows;
    FrameTable *frames;
    HashTable nodes, types;
} HolderTree;

/* Adds the keys "holders" and "types". */
HolderTree holder_tree_in(json_object *data, FrameTable *frames);

/* Gives each block's node, in the graph's arena. */
unsigned *holder_tree_add(HolderTree *tree, const Graph *graph);

/* The same for the root that each block's shortest chain starts at, or 0 if it has none. */
unsigned *holder_tree_add_roots(HolderTree *tree, const Graph *graph);

/* Takes interned text, or NULL, whose number is 0. */
unsigned type_number(HolderTree *tree, const char *type);

void holder_tree_destroy(HolderTree *tree);
