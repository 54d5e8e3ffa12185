/* The page's chains and lost cycles. */
#pragma once

#include "core/graph/graph.h"
#include "report/html/clue_table.h"

/* Each is by block, in the graph's arena. */
typedef struct {
    /* The number of its chain, or ~0U if that is one of the many small ones that are left out. */
    unsigned *chain_of;
    unsigned
        *cycle_of; /* From 1: the shape of the cycle that it hangs on. NULL if there is none. */
    ContextId *store_of; /* Who stored the pointer on its chain. NULL if that was not tracked. */
} ChainsOfBlocks;

/* Adds the keys "chains" and "cycles". */
ChainsOfBlocks chain_data_add(json_object *walk, ClueTable *clues, const Graph *graph);

/* The same for an Array of Chain that a file of format 1 has. */
void chain_data_add_saved(json_object *walk, ClueTable *clues, const Array *chains);

/* Such as "next or prev". NULL if they have no names. Interned. */
const char *fields_label(const FieldSet *set);
