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

/* A span's values are kept column after column, so a new one goes at the end. */
ColumnId column_create(void)
{
    columns = arena_resize(NULL, columns, column_count + 1, sizeof *columns);
    columns[column_count] = (Column){0};
    for (Span *span = column_count ? pages_next_span(0) : NULL; span;
         span = pages_next_span(span->start + span->bytes)) {
        size_t bytes = rows_of(span) * sizeof(uint32_t);

        if (span->columns) {
            span->columns = arena_resize(NULL, span->columns, column_count + 1, bytes);
            memset(span->columns + column_count * rows_of(span), 0, bytes);
        }
    }
    return column_count++;
}

void column_set_newborn(ColumnId column, uint32_t value)
{
    columns[column].newborn = value;
}

/* NULL for a span with no rows unless `makes`, and for pages that are counted as blocks. */
static uint32_t *cell_of(ColumnId column, const Block *block, bool makes)
{
    if (block->foreign_number)
        return TABLE_REACH(uint32_t, columns[column].of_foreign, block->foreign_number);
    Span *span = span_at(block->start);
    if (!span || (!span->columns && !makes))
        return NULL;
    if (!span->columns)
        span->columns = NEW_ZEROED(uint32_t, column_count * rows_of(span));
    unsigned row = span->kind == SPAN_SLAB ? slab_index_at(span, block->start) : 0;
    return &span->columns[column * rows_of(span) + row];
}

uint32_t *column_cell_slowly(ColumnId column, const Block *block)
{
    return cell_of(column, block, true);
}

uint32_t column_get(ColumnId column, const Block *block)
{
    const uint32_t *cell = cell_of(column, block, false);

    return cell ? *cell : 0;
}

void column_set(ColumnId column, const Block *block, uint32_t value)
{
    uint32_t *cell = cell_of(column, block, value != 0);

    if (cell)
        *cell = value;
}

void columns_fill(const Block *born)
{
    for (ColumnId column = 0; column < column_count; column++)
        column_set(column, born, columns[column].newborn);
}
