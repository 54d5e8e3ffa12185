/* A span gets its rows when one of its blocks is first written to. */
#include "record/blocks/columns.h"

#include "record/blocks/slabs.h"

unsigned column_count;
Table column_foreign_rows;
static uint32_t *newborn_row;

static unsigned rows_of(const Span *span)
{
    return span->kind == SPAN_SLAB ? span->slab.capacity : 1;
}

/* Frees the old rows. */
static uint32_t *widened(uint32_t *old, size_t count)
{
    uint32_t *rows = NEW_ZEROED(uint32_t, (column_count + 1) * count);

    for (size_t row = 0; old && row < count; row++)
        memcpy(rows + row * (column_count + 1), old + row * column_count,
               column_count * sizeof *old);
    platform_release(old);
    return rows;
}

/* A block's values are side by side, so that they share a line of the cache. */
ColumnId column_create(void)
{
    char **chunks = column_foreign_rows.chunks;

    newborn_row = widened(newborn_row, 1);
    for (Span *span = column_count ? pages_next_span(0) : NULL; span;
         span = pages_next_span(span->start + span->bytes))
        span->columns = span->columns ? widened(span->columns, rows_of(span)) : NULL;
    for (unsigned row = 0; row < column_foreign_rows.count; row += TABLE_CHUNK_RECORDS, chunks++)
        *chunks = (char *)widened((uint32_t *)*chunks, TABLE_CHUNK_RECORDS);
    return column_count++;
}

void column_set_newborn(ColumnId column, uint32_t value)
{
    newborn_row[column] = value;
}

uint32_t *column_cell_anywhere(ColumnId column, const Block *block, bool makes)
{
    if (block->foreign_number) {
        table_reach(&column_foreign_rows, block->foreign_number, column_count * sizeof(uint32_t));
        return column_foreign_row(block->foreign_number) + column;
    }
    Span *span = span_at(block->start);
    if (!span || (!span->columns && !makes))
        return NULL;
    if (!span->columns)
        span->columns = NEW_ZEROED(uint32_t, column_count * rows_of(span));
    unsigned row = span->kind == SPAN_SLAB ? slab_index_at(span, block->start) : 0;
    return &span->columns[row * column_count + column];
}

void columns_fill(const Block *born)
{
    uint32_t *row = column_count ? column_cell_anywhere(0, born, false) : NULL;

    for (ColumnId column = 0; column < column_count; column++) {
        if (row)
            row[column] = newborn_row[column];
        else
            column_set(column, born, newborn_row[column]);
    }
}
