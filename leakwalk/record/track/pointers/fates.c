#include "record/track/pointers/fates.h"

FateColumns fates;

void fates_init(void)
{
    fates.fate = column_create();
    fates.time = column_create();
    fates.tag = column_create();
}
