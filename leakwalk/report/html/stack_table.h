/* The page's stacks, as paths in a tree of frames. Node 0 is the top, and a parent comes before its
 * children. Each stack has three paths: to the line that lists blame; the same with its library
 * frames folded; and whole, through wrappers and libraries to the allocator's caller. Contexts that
 * look the same, in one run or two, are one. */
#pragma once

#include "report/html/column.h"
#include "report/html/frame_table.h"

typedef struct {
    FrameTable frames;
    Column *node_parents, *node_frames, *blamed_nodes, *folded_nodes, *whole_nodes;
    HashTable nodes, stacks, by_context;
    /* From the top. The next stack mostly shares them. */
    Array *latest_path, *latest_folded_path;
} StackTable;

/* Adds the keys "frames", "nodes" and "stacks". `pair` can be NULL. */
StackTable stack_table_in(json_object *data, const ProfilePair *pair);

/* They are numbered from 0, as they come. */
unsigned stack_number(StackTable *table, ContextId context);

void stack_table_destroy(StackTable *table);
