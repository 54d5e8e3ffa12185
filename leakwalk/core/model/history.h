/* What was live of one resource, by context, at a few moments evenly spread over the time in which
 * it changed. The timeline cannot serve here: its clock and its detail are the user's to choose. */
#pragma once

#include "core/model/packed_usage.h"
#include "core/model/resources.h"

enum { HISTORY_MOST_SAMPLES = 24 };

typedef struct {
    ULong milliseconds;
    PackedUsage *usage;
    ULong changes; /* Births and deaths so far, which tell how much work has been done. */
} Sample;

typedef struct {
    Sample samples[HISTORY_MOST_SAMPLES];
    unsigned count;
    Resource resource;
} History;
