/* Nodes in order of their keys, which differ. Each operation is expected O(log nodes). The nodes
 * are the caller's, and start with a TreeNode. A zeroed Tree is an empty one. */
#pragma once

#include "core/base/types.h"

typedef struct TreeNode {
    Addr key;
    struct TreeNode *lower, *higher;
} TreeNode;

typedef struct {
    TreeNode *top;
} Tree;

void tree_add(Tree *tree, TreeNode *node);
void tree_remove(Tree *tree, const TreeNode *node);

/* The node with the nearest key on that side, or NULL. */
void *tree_at_or_above(const Tree *tree, Addr key);
void *tree_at_or_below(const Tree *tree, Addr key);

/* Of all trees together. */
size_t tree_count_all_nodes(void);

bool tree_is_valid(const Tree *tree);
