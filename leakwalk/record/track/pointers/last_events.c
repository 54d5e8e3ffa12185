#include "record/track/pointers/last_events.h"

FateColumns fates;

void fates_init(void)
{
    fates.fate = column_create();
    fates.time = column_create();
    fates.tag = column_create();
}
