/* Whether a program waits for events, as a service does and a job does not. A wait is a sleep, an
 * accept, or a poll or select that may block. Whether it did block depends on the load, and plays
 * no part. */
#pragma once

#include "core/base/types.h"

/* A zeroed one is ready. */
typedef struct {
    ULong count;
    ULong births_at_latest; /* Of the heap. */
} Waits;

static inline void waits_note(Waits *waits, ULong births)
{
    *waits = (Waits){waits->count + 1, births};
}

/* Takes a timespec or a timeval, or NULL for no limit. A program that only looks, as a job does for
 * a key that cancels it, gives a time of 0. */
static inline bool timeout_may_block(const void *timeout, size_t size)
{
    const uint8_t *bytes = timeout;

    while (bytes && size && !bytes[size - 1])
        size--;
    return size;
}
