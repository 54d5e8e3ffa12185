/* Live bytes by context at a few moments, evenly spread over the time in which the heap changed.
 * The timeline cannot serve here: its clock and its detail are the user's to choose. */
#pragma once

#include "profile/usage.h"

enum { HISTORY_MOST_SAMPLES = 24 };

typedef struct {
    ULong milliseconds;
    PackedUsage *usage;
} Sample;

/* Call often. It takes a sample when one is due. */
void history_tick(void);

UInt history_count(void);
const Sample *history_sample(UInt index);
