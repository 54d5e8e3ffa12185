/* What the page shows of a run's walk. Every block is in one *lot*: the blocks that have the same
 * stack, holder, chain and kind of leak. So the page can sum any choice of those exactly. */
#pragma once

#include "report/html/holder_tree.h"
#include "report/html/stack_table.h"

/* Adds the key "walk", or else "whyNoWalk" if one was given up. */
void walk_data_add(json_object *run, StackTable *stacks, HolderTree *holders, Input *input);
