#include "record/heap/epochs.h"

#include "record/blocks/columns.h"

static Epoch present;
static ColumnId column;

Epoch epoch_begin(void)
{
    if (!present)
        column = column_create();
    column_set_newborn(column, ++present);
    return present;
}

Epoch epoch_of(const Block *block)
{
    return present ? column_get(column, block) : 0;
}
