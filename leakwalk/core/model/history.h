/* Live bytes by context at a few moments, evenly spread over the time in which the heap changed.
 * The timeline cannot serve here: its clock and its detail are the user's to choose. */
#pragma once

#include "core/model/packed_usage.h"

enum { HISTORY_MOST_SAMPLES = 24 };

typedef struct {
    ULong milliseconds;
    PackedUsage *usage;
} Sample;

typedef struct {
    Sample samples[HISTORY_MOST_SAMPLES];
    unsigned count;
} History;
