/* Columns: one more number for each block, which exists only once a feature has asked for it. A
 * block's own record has no room to spare. The caller holds the recorder's lock. */
#pragma once

#include "core/base/table.h"
#include "record/blocks/slabs.h"

typedef unsigned ColumnId;

/* How many there are. */
extern unsigned column_count;

/* Blocks that are live already have 0 in it. O(blocks) if there are other columns. */
ColumnId column_create(void);

/* What blocks get from now on as they are born. At first that is 0. */
void column_set_newborn(ColumnId column, uint32_t value);

/* Gives a new block each column's value for that. */
void columns_fill(const Block *born);

/* NULL for a span with no rows unless `makes`, and for pages that are counted as blocks. */
uint32_t *column_cell_anywhere(ColumnId column, const Block *block, bool makes);

/* By a foreign block's number. */
extern Table column_foreign_rows;

static inline uint32_t *column_foreign_row(unsigned number)
{
    return (uint32_t *)column_foreign_rows.chunks[number / TABLE_CHUNK_RECORDS] +
           (size_t)(number % TABLE_CHUNK_RECORDS) * column_count;
}

/* As column_cell_anywhere, with no call for a block that has a row, unless it is a large one. */
static inline uint32_t *column_find_cell(ColumnId column, const Block *block, bool makes)
{
    if (block->foreign_number && LIKELY(block->foreign_number < column_foreign_rows.count))
        return column_foreign_row(block->foreign_number) + column;
    const Span *span = span_at(block->start);

    if (UNLIKELY(block->foreign_number || !span || span->kind != SPAN_SLAB || !span->columns))
        return column_cell_anywhere(column, block, makes);
    return &span->columns[slab_index_at(span, block->start) * column_count + column];
}

/* These take a live block, and are O(1). */
static inline uint32_t column_get(ColumnId column, const Block *block)
{
    const uint32_t *cell = column_find_cell(column, block, false);

    return cell ? *cell : 0;
}

static inline void column_set(ColumnId column, const Block *block, uint32_t value)
{
    uint32_t *cell = column_find_cell(column, block, value != 0);

    if (cell)
        *cell = value;
}

/* To read or to change. It is good until a block is freed, or a column is made. */
static inline uint32_t *column_cell(ColumnId column, const Block *block)
{
    return column_find_cell(column, block, true);
}
