/* Ranges of addresses that do not overlap, each with a record of its own. A record starts with a
 * MappedRange, and all those of one map have one size. Each operation is O(log ranges) for each
 * range that it meets. */
#pragma once

#include "core/base/tree.h"

typedef struct {
    TreeNode node; /* Keyed by its last byte. */
    Addr first;
} MappedRange;

typedef struct {
    Tree tree;
    size_t record_size;
} AddressMap;

static inline Addr range_last(const MappedRange *range)
{
    return range->node.key;
}

/* The first range that ends at or after an address, or NULL. */
static inline void *range_from(const AddressMap *map, Addr address)
{
    return tree_at_or_above(&map->tree, address);
}

/* Stores a copy of `record` for [first, last], which must be free. */
void range_add(AddressMap *map, Addr first, Addr last, const void *record);

/* Frees [first, last], and cuts the ranges that reach out of it. `on_cut`, unless NULL, is told of
 * each part that goes. */
typedef void (*CutVisitor)(const void *record, Addr first, Addr last, void *data);
void range_remove(AddressMap *map, Addr first, Addr last, CutVisitor on_cut, void *data);
