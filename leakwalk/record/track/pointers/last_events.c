#include "record/track/pointers/last_events.h"

LastEvents last_events;

void last_events_init(void)
{
    last_events.event = column_create();
    last_events.time = column_create();
}
