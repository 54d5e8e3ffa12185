/* The amounts at which the thread that reaches one must stop, and perhaps ask the observer: for
 * --write-at, for --why-at, and to look for piles. */
#pragma once

#include "record/ledger/look_schedule.h"

extern struct Alarms {
    Long size, fall_size;
    ULong births;
    uint32_t is_raised; /* Whoever acts on that clears it. */
} alarms;

/* For a new session, whose ledger has its inherited blocks. */
void alarms_start(void);

/* None goes off again until they are set. */
void alarms_raise(void);

Look alarms_take_turn(void);
void alarms_set(void);
