/* What was live of one resource, by context, at a few moments of the run. They are chosen by
 * *work*: the number of blocks, mappings, threads and descriptors made so far. So a run has the
 * same history on any machine, and neither a rest nor a teardown takes up any of it. The timeline
 * cannot serve here: its clock and its detail are the user's to choose. */
#pragma once

#include "core/model/packed_usage.h"
#include "core/model/resources.h"

enum { HISTORY_MOST_SAMPLES = 24 };

typedef struct {
    ULong milliseconds;
    PackedUsage *usage;
    ULong changes; /* Births and deaths of this resource so far. */
    ULong work;
    unsigned stacks; /* How many have allocated so far. 0 if that is not known. */
} Sample;

typedef struct {
    Sample samples[HISTORY_MOST_SAMPLES];
    unsigned count;
    Resource resource;
    ULong work; /* Of the whole run. */
} History;

/* When the next sample is due. Each is a sixteenth further on, so the latest ones always cover the
 * second half of the work alike. */
static inline ULong history_next_due(ULong due, ULong work)
{
    while (due <= work)
        due += due / 16 + 1;
    return due;
}
