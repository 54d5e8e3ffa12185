/* Kinds of hash table node that tracking's modules share. */
#pragma once

#include "core/base/hash_table.h"

/* A running total for each key. */
typedef struct {
    HashNode node;
    Long sum;
} SumNode;

/* The start of a node whose key is two words. */
typedef struct {
    HashNode node;
    uintptr_t second;
} DoubleKey;

/* Two keys are equal only if both words are: given `second`, the sum determines `first`. */
#define DOUBLE_KEY(first, second)                                                                  \
    ((DoubleKey){{(uintptr_t)(first) + (uintptr_t)(second)*0x9e3779b1U}, (uintptr_t)(second)})

static inline bool double_keys_differ(const void *one, const void *other)
{
    return ((const DoubleKey *)one)->second != ((const DoubleKey *)other)->second;
}

/* As hash_find and HASH_NODE. The type has a DoubleKey `key` as its first member. */
#define DOUBLE_KEY_FIND(table, first, second)                                                      \
    hash_find_like(&(table), &DOUBLE_KEY(first, second), double_keys_differ)
#define DOUBLE_KEY_NODE(type, table, first, second)                                                \
    HASH_NODE_LIKE(type, table, (type){.key = DOUBLE_KEY(first, second)}, double_keys_differ)
