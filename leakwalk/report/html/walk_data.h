/* What the page shows of a run's walk. Every block is in one *lot*: the blocks that agree in all
 * that the page can choose or tell. So it can sum any choice of those exactly. */
#pragma once

#include "report/html/clue_table.h"
#include "report/html/holder_tree.h"
#include "report/html/stack_table.h"

/* What the runs of a page share. */
typedef struct {
    StackTable stacks;
    HolderTree holders;
    ClueTable clues;
} PageTables;

/* Adds the key "walk", or else "whyNoWalk" if one was given up. */
void walk_data_add(json_object *run, PageTables *tables, Input *input);
