/* A treap: in order by key, and a heap by a hash of the key, which keeps it shallow. */
#include "core/base/tree.h"

static size_t all_nodes;

size_t tree_count_all_nodes(void)
{
    return all_nodes;
}

static ULong priority(const TreeNode *node)
{
    ULong mixed = node->key * 0x9e3779b97f4a7c15ULL;

    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93ULL;
}

static TreeNode **towards(TreeNode *node, Addr key)
{
    return key < node->key ? &node->lower : &node->higher;
}

/* The new node goes as high as its priority takes it, and what was there is split between its
 * sides. */
void tree_add(Tree *tree, TreeNode *node)
{
    TreeNode **link = &tree->top;
    TreeNode **lower = &node->lower;
    TreeNode **higher = &node->higher;

    while (*link && priority(*link) > priority(node))
        link = towards(*link, node->key);
    for (TreeNode *rest = *link; rest; rest = *towards(rest, node->key)) {
        TreeNode ***side = rest->key < node->key ? &lower : &higher;

        **side = rest;
        *side = towards(rest, node->key);
    }
    *lower = *higher = NULL;
    *link = node;
    all_nodes++;
}

void tree_remove(Tree *tree, const TreeNode *node)
{
    TreeNode **link = &tree->top;
    TreeNode *lower = node->lower;
    TreeNode *higher = node->higher;

    while (*link != node)
        link = towards(*link, node->key);
    while (lower && higher) {
        TreeNode **first = priority(lower) > priority(higher) ? &lower : &higher;

        *link = *first;
        link = towards(*first, node->key);
        *first = *link;
    }
    *link = lower ?: higher;
    all_nodes--;
}

void *tree_at_or_above(const Tree *tree, Addr key)
{
    TreeNode *best = NULL;

    for (TreeNode *node = tree->top; node; node = node->key < key ? node->higher : node->lower)
        best = node->key < key ? best : node;
    return best;
}

void *tree_at_or_below(const Tree *tree, Addr key)
{
    TreeNode *best = NULL;

    for (TreeNode *node = tree->top; node; node = *towards(node, key))
        best = key < node->key ? best : node;
    return best;
}

/* The recursion is as deep as the tree. */
static bool is_valid_below(const TreeNode *node, const TreeNode *least, const TreeNode *most,
                           ULong highest)
{
    return !node ||
           ((!least || least->key < node->key) && (!most || node->key < most->key) &&
            priority(node) <= highest && is_valid_below(node->lower, least, node, priority(node)) &&
            is_valid_below(node->higher, node, most, priority(node)));
}

bool tree_is_valid(const Tree *tree)
{
    return is_valid_below(tree->top, NULL, NULL, ~0ULL);
}
