#include "record/track/pointers/last_events.h"

LastEvents last_events;

void last_events_init(void)
{
    last_events.event = column_create();
    last_events.time = column_create();
    last_events.first_detail = column_create();
    for (unsigned i = 1; i < DETAIL_WORDS; i++)
        column_create();
}

/* The values of one of our own blocks are side by side. */
void block_record_event(const Block *block, const FullEvent *event)
{
    uint32_t *row = block_event(block) - last_events.event;

    if (LIKELY(!block->foreign_number)) {
        row[last_events.event] = event->event;
        row[last_events.time] = ++last_events.now;
        __builtin_memcpy(row + last_events.first_detail, &event->detail, sizeof event->detail);
        return;
    }
    *block_event(block) = event->event;
    *column_cell(last_events.time, block) = ++last_events.now;
    for (unsigned i = 0; i < DETAIL_WORDS; i++)
        *column_cell(last_events.first_detail + i, block) = event->detail.words[i];
}

FullEvent block_full_event(const Block *block)
{
    FullEvent event = {.event = *block_event(block)};

    for (unsigned i = 0; i < DETAIL_WORDS; i++)
        event.detail.words[i] = *column_cell(last_events.first_detail + i, block);
    return event;
}
