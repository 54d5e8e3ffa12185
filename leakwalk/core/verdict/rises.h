/* How a line came to its size, as far as a profile's histories show.
 *
 * The clock on the wall is a poor measure here, since a service can wait for hours between two
 * bursts. So most is measured in *work*: births and deaths, of all the resources together. */
#pragma once

#include "core/model/profile.h"

typedef struct {
    const char *line; /* As a ranking labels it. */
    Long size;        /* In its resource's unit. */

    unsigned steps; /* The samples at which it was larger than ever before. */
    /* It came near to its size long before the end, so it is likely what the program needs. */
    bool has_levelled_off;
    bool was_near_size;  /* Some sample had it near to that size. */
    bool was_freed_soon; /* Much work came after the last such sample. */
} Rise;

/* Fills in the rest of each Rise, from its line and its size. O(shares of all samples). */
void rises_measure(Rise *rises, unsigned count, const Profile *profile, Resource resource);

/* How much work the run has done. */
ULong profile_work(const Profile *profile);

/* Whether the run has gone on since a moment for twice as long as before it, and some seconds. */
bool profile_is_long_after(const Profile *profile, ULong milliseconds);
