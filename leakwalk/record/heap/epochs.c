#include "record/heap/epochs.h"

#include "record/blocks/columns.h"
#include "record/heap/observers.h"

static Epoch present;
static ColumnId column;

Epoch epoch_begin(void)
{
    if (!present)
        column = column_create();
    column_set_newborn(column, ++present);
    TELL_OBSERVERS(epoch_begun, present);
    return present;
}

Epoch epoch_of(const Block *block)
{
    return present ? column_get(column, block) : 0;
}
