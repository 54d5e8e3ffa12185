/* One thread's changes to the heap that the ledger has not been told of. Threads count apart, and
 * each takes the recorder's lock only to fold its tallies in.
 *
 * That costs the peak and the timeline their exactness: each thread can be TALLY_MOST_BYTES ahead
 * of the ledger, either way. Once all have been folded in, the live and total counts are exact. */
#pragma once

#include "record/ledger/sites.h"

enum { TALLY_MOST_BYTES = 32 << 10, TALLY_SLOTS = 512 };

/* What some births or deaths at one site add up to. */
typedef struct {
    SiteId site;
    Long bytes, blocks;
    ULong total_bytes, total_blocks, temporary_bytes, temporary_blocks;
} Tally;

/* A zeroed one is empty. */
typedef struct {
    Long bytes, extra;
    ULong moved; /* Bytes born and freed, extra ones included. */
    unsigned count;
    uint16_t numbers[TALLY_SLOTS]; /* By a hash of the site: a tally's, plus one. */
    Tally all[TALLY_SLOTS / 2];
} Tallies;

static inline Tally *tally_of(Tallies *tallies, SiteId site)
{
    unsigned slot = site % TALLY_SLOTS;

    while (tallies->numbers[slot] && tallies->all[tallies->numbers[slot] - 1].site != site)
        slot = (slot + 1) % TALLY_SLOTS;
    if (UNLIKELY(!tallies->numbers[slot])) {
        tallies->all[tallies->count] = (Tally){.site = site};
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

/* Empties them into the heap's ledger. The caller holds the recorder's lock. */
void tallies_fold(Tallies *tallies);
