/* One thread's changes to the heap that the ledger has not been told of. Threads count apart, and
 * each takes the recorder's lock only to fold its tallies in.
 *
 * That costs the peak and the timeline their exactness: each thread can be TALLY_MOST_BYTES ahead
 * of the ledger, either way. The observer adds them in, so live and total counts are exact. */
#pragma once

#include "native/shared/counters.h"

enum { TALLY_MOST_BYTES = 32 << 10 };

static inline Tally *tally_of(Tallies *tallies, SiteId site)
{
    unsigned slot = site % TALLY_SLOTS;

    while (tallies->numbers[slot] && tallies->all[tallies->numbers[slot] - 1].site != site)
        slot = (slot + 1) % TALLY_SLOTS;
    if (UNLIKELY(!tallies->numbers[slot])) {
        tallies->all[tallies->count] = (Tally){.site = site};
        __atomic_signal_fence(__ATOMIC_RELEASE);
        tallies->numbers[slot] = ++tallies->count;
    }
    return &tallies->all[tallies->numbers[slot] - 1];
}

/* `blocks` is negative for a death, and so are the bytes. */
static inline __attribute__((always_inline)) void
tallies_add(Tallies *tallies, SiteId site, Long bytes, Long blocks, Long extra, bool was_temporary)
{
    Tally *tally = tally_of(tallies, site);

    tally->bytes += bytes;
    tally->blocks += blocks;
    tallies->bytes += bytes;
    tallies->extra += extra;
    tallies->moved += blocks > 0 ? bytes + extra : -bytes - extra;
    if (blocks > 0) {
        tally->total_bytes += bytes;
        tally->total_blocks += blocks;
    } else if (was_temporary) {
        tally->temporary_bytes -= bytes;
        tally->temporary_blocks -= blocks;
    }
}

/* Ask after at most two additions. */
static inline bool tallies_are_due(const Tallies *tallies)
{
    return tallies->bytes >= TALLY_MOST_BYTES || tallies->bytes <= -TALLY_MOST_BYTES ||
           tallies->count + 2 >= COUNT_OF(tallies->all);
}
