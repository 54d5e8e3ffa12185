/* A span gets its rows when one of its blocks is first written to. */
#include "record/blocks/columns.h"

#include "core/base/table.h"
#include "record/blocks/slabs.h"

typedef struct {
    uint32_t newborn;
    Table of_foreign; /* By a foreign block's number. */
} Column;

unsigned column_count;
static Column *columns;

static unsigned rows_of(const Span *span)
{
    return span->kind == SPAN_SLAB ? span->slab.capacity : 1;
}

/* A block's values are side by side, so that they share a line of the cache. */
ColumnId column_create(void)
{
    columns = arena_resize(NULL, columns, column_count + 1, sizeof *columns);
    columns[column_count] = (Column){0};
    for (Span *span = column_count ? pages_next_span(0) : NULL; span;
         span = pages_next_span(span->start + span->bytes)) {
        uint32_t *old = span->columns;

        span->columns = old ? NEW_ZEROED(uint32_t, (column_count + 1) * rows_of(span)) : NULL;
        for (size_t row = 0; old && row < rows_of(span); row++)
            memcpy(span->columns + row * (column_count + 1), old + row * column_count,
                   column_count * sizeof *old);
        platform_release(old);
    }
    return column_count++;
}

void column_set_newborn(ColumnId column, uint32_t value)
{
    columns[column].newborn = value;
}

uint32_t *column_cell_anywhere(ColumnId column, const Block *block, bool makes)
{
    if (block->foreign_number)
        return TABLE_REACH(uint32_t, columns[column].of_foreign, block->foreign_number);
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
    uint32_t *row = born->foreign_number ? NULL : column_cell_anywhere(0, born, false);

    for (ColumnId column = 0; column < column_count; column++) {
        if (row)
            row[column] = columns[column].newborn;
        else
            column_set(column, born, columns[column].newborn);
    }
}
