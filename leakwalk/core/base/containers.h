/* Short forms for Valgrind's containers, and the one container that it lacks. */
#pragma once

#include "base/valgrind_api.h"

#define NEW(type) ((type *)VG_(calloc)(#type, 1, sizeof(type)))
#define NEW_ZEROED(type, count) ((type *)new_zeroed(#type, count, sizeof(type)))
void *new_zeroed(const HChar *name, SizeT count, SizeT size);

#define NEW_ARRAY(type) VG_(newXA)(VG_(malloc), #type, VG_(free), sizeof(type))
#define ARRAY_AT(type, array, index) ((type *)VG_(indexXA)(array, index))

static inline Word array_size(const XArray *array)
{
    return array ? VG_(sizeXA)(array) : 0;
}

/* The node with this key, which is added zeroed if there is none. Makes the table on first use. */
#define HASH_NODE(type, table, key) ((type *)hash_node(&(table), key, sizeof(type), #type))
void *hash_node(VgHashTable **table, UWord key, SizeT size, const HChar *name);

/* For a key of several fields, which the node's own key sums up: the node that `differ` cannot tell
 * from `wanted`, or else a new copy of that. Makes the table on first use. */
#define HASH_NODE_LIKE(type, table, wanted, differ)                                                \
    ((type *)hash_node_like(&(table), &(wanted), differ, sizeof(type), #type))
void *hash_node_like(VgHashTable **table, const void *wanted,
                     Word (*differ)(const void *, const void *), SizeT size, const HChar *name);

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

/* Numbered records that never move. An XArray costs a call for each access and, while it grows,
 * three times its size: too much for tables that every allocation reads. */
typedef struct {
    UChar **chunks;
    UInt count;
} Table;

enum { TABLE_CHUNK_BITS = 10, TABLE_CHUNK_RECORDS = 1 << TABLE_CHUNK_BITS };

/* Appends a zeroed record and gives its number. */
UInt table_append(Table *table, SizeT record_size);

void table_destroy(Table *table);

#define TABLE_AT(type, table, index)                                                               \
    ((type *)(table).chunks[(index) >> TABLE_CHUNK_BITS] + ((index) & (TABLE_CHUNK_RECORDS - 1)))
