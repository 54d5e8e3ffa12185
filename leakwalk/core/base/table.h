/* Numbered records that never move. An Array briefly takes three times its size as it grows: too
 * much for what there is one of for each block or context. A zeroed Table is an empty one. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    Arena *arena;
    char **chunks;
    unsigned count;
} Table;

enum { TABLE_CHUNK_BITS = 10, TABLE_CHUNK_RECORDS = 1 << TABLE_CHUNK_BITS };

void table_add_chunk(Table *table, size_t record_size);

/* Appends a zeroed record and gives its number. */
static inline unsigned table_append(Table *table, size_t record_size)
{
    if (UNLIKELY(table->count % TABLE_CHUNK_RECORDS == 0))
        table_add_chunk(table, record_size);
    return table->count++;
}

#define TABLE_AT(type, table, index)                                                               \
    ((type *)(table).chunks[(index) >> TABLE_CHUNK_BITS] + ((index) & (TABLE_CHUNK_RECORDS - 1)))

/* The same, after appending as many records as that takes. */
#define TABLE_REACH(type, table, index)                                                            \
    (table_reach(&(table), index, sizeof(type)), TABLE_AT(type, table, index))
static inline void table_reach(Table *table, unsigned index, size_t record_size)
{
    while (UNLIKELY(table->count <= index)) {
        unsigned last_of_chunk = table_append(table, record_size) | (TABLE_CHUNK_RECORDS - 1);

        table->count = MIN(index, last_of_chunk) + 1;
    }
}

#define TABLE_ADD(type, table, value)                                                              \
    do {                                                                                           \
        type added = value;                                                                        \
        unsigned row = table_append(&(table), sizeof(type));                                       \
        *TABLE_AT(type, table, row) = added;                                                       \
    } while (0)

void table_destroy(Table *table);
