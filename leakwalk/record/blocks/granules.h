/* Clearing and copying in whole 8-byte granules, which every block is made of. A host's own
 * memset and memcpy spend more on alignment than a small block takes. */
#pragma once

#include "core/base/types.h"

typedef ULong GranulePair __attribute__((vector_size(16), aligned(8), may_alias));

static inline void zero_granules(Addr start, size_t bytes)
{
    Addr end = start + bytes;

    for (; start + sizeof(GranulePair) <= end; start += sizeof(GranulePair))
        *(volatile GranulePair *)start = (GranulePair){0, 0};
    if (start < end)
        *(ULong *)start = 0;
}

static inline void copy_granules(Addr to, Addr from, size_t bytes)
{
    size_t done = 0;

    for (; done + sizeof(GranulePair) <= bytes; done += sizeof(GranulePair))
        *(volatile GranulePair *)(to + done) = *(const GranulePair *)(from + done);
    if (done < bytes)
        *(ULong *)(to + done) = *(const ULong *)(from + done);
}
