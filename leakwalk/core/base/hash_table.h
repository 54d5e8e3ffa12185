/* A hash table of nodes that never move. Each starts with a HashNode. They are numbered in the
 * order in which they came, so that a report is the same every time; removing one gives its number
 * to the last. A zeroed HashTable is an empty one. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    uintptr_t key;
} HashNode;

typedef struct {
    Arena *arena;
    HashNode **nodes;
    unsigned *slots; /* Each holds a node's number plus one, or 0. At most half are in use. */
    unsigned count, bits;
} HashTable;

/* For a key of several fields, which a node's own key only sums up. It is asked only about nodes
 * whose own keys are equal. */
typedef bool (*NodesDiffer)(const void *wanted, const void *stored);

/* NULL if there is none. `differ` can be NULL. */
void *hash_find_like(const HashTable *table, const void *wanted, NodesDiffer differ);

static inline void *hash_find(const HashTable *table, uintptr_t key)
{
    return hash_find_like(table, &(HashNode){key}, NULL);
}

/* The node with this key, which is added zeroed if there is none. */
#define HASH_NODE(type, table, key) ((type *)hash_node(&(table), key, sizeof(type)))
void *hash_node(HashTable *table, uintptr_t key, size_t size);

enum { CACHED_NODES = 256 };

/* A table that is asked about a few keys very often, and that never loses a node. */
typedef struct {
    HashTable all;
    HashNode *recent[CACHED_NODES];
} CachedTable;

/* As HASH_NODE. */
#define CACHED_NODE(type, table, key) ((type *)cached_node(&(table), key, sizeof(type)))
static inline void *cached_node(CachedTable *table, uintptr_t key, size_t size)
{
    HashNode **cached = &table->recent[(key ^ key >> 8) % CACHED_NODES];

    if (UNLIKELY(!*cached || (*cached)->key != key))
        *cached = hash_node(&table->all, key, size);
    return *cached;
}

/* The node that `differ` cannot tell from `wanted`, or else a new copy of that. */
#define HASH_NODE_LIKE(type, table, wanted, differ)                                                \
    ((type *)hash_node_like(&(table), &(wanted), differ, sizeof(type)))
void *hash_node_like(HashTable *table, const void *wanted, NodesDiffer differ, size_t size);

/* Numbers keys from 0, in the order in which they are first seen. The table is a set of them. */
unsigned hash_number(HashTable *table, uintptr_t key, bool *is_new);

#define HASH_AT(type, table, number) ((type *)(table).nodes[number])

/* These two neither allocate nor free the node. */
void hash_add(HashTable *table, void *node);
void hash_remove(HashTable *table, const void *node);

/* Frees the nodes too. */
void hash_destroy(HashTable *table);

bool hash_is_valid(const HashTable *table);
