/* A ledger of one resource: what is live now, and what was live at the exact peak, in O(1) an
 * operation. Its amounts are called bytes and its items blocks, whatever they are. The caller holds
 * the recorder's lock.
 *
 * The peak's total only ever rises, so it serves as a stamp. A site whose stamp is out of date has
 * not changed since the peak: its live counts are its peak counts, and it copies them just before
 * it changes. */
#pragma once

#include "core/model/snapshot.h"
#include "record/ledger/clock.h"
#include "record/ledger/sites.h"

typedef struct {
    /* The sums come first, and are laid out alike for every size of word. */
    Totals live, peak;
    ULong peak_sum, peak_time;
    ULong changes; /* How many there have been. */
    ULong births, births_at_peak;

    const char *resource; /* Such as "heap". */
    const char *unit;     /* Of its amounts, such as "B". */
    Clock *clock;
    Sites sites;

    /* A stack for each free is costly, so they are counted only if a file will show them. */
    bool counts_frees;
    HashTable frees; /* Of Frees. */

    /* A change at this time or later calls `on_due`, which must move it. */
    ULong due_time;
    void (*on_due)(void *listener);
    void *listener;

    /* The same for so many births. */
    ULong due_births;
    void (*on_births)(void);
} Ledger;

typedef struct {
    HashNode node; /* Keyed by the context that freed. */
    ULong bytes, blocks;
} Frees;

Ledger ledger_start(const char *resource, const char *unit, Clock *clock);

static inline void ledger_keep_peak(const Ledger *ledger, Site *site)
{
    if (site->peak_stamp != ledger->peak_sum) {
        site->peak_stamp = ledger->peak_sum;
        site->peak_bytes = site->live_bytes;
        site->peak_blocks = site->live_blocks;
    }
}

/* Adding and removing are halves of a change, which ledger_commit ends. Neither takes a site that
 * is ignored. `extra` counts in the totals, but for no site. */
static inline void ledger_add(Ledger *ledger, SiteId id, size_t bytes, size_t extra)
{
    Site *site = site_at(&ledger->sites, id);

    ledger_keep_peak(ledger, site);
    site->live_bytes += bytes;
    site->live_blocks++;
    site->total_bytes += bytes;
    site->total_blocks++;
    ledger->births++;
    ledger->live.heap += bytes;
    ledger->live.extra += extra;
    ledger->sites.group_may_be_live[id / SITES_IN_GROUP] = true;
}

static inline void ledger_remove(Ledger *ledger, Site *site, size_t bytes, size_t extra,
                                 bool was_temporary)
{
    ledger_keep_peak(ledger, site);
    site->live_bytes -= bytes;
    site->live_blocks--;
    if (was_temporary) {
        site->temporary_bytes += bytes;
        site->temporary_blocks++;
    }
    ledger->live.heap -= bytes;
    ledger->live.extra -= extra;
}

/* Takes the bytes that the halves moved, extra ones included. */
static inline void ledger_commit(Ledger *ledger, size_t added, size_t removed)
{
    if (UNLIKELY(!added && !removed))
        return;
    if (ledger->clock->unit == TIME_BYTES)
        ledger->clock->base += added > removed ? added - removed : removed - added;
    ledger->changes++;

    ULong now = clock_now(ledger->clock);
    if (added > removed && totals_sum(ledger->live) > ledger->peak_sum) {
        ledger->peak = ledger->live;
        ledger->peak_sum = totals_sum(ledger->live);
        ledger->peak_time = now;
        ledger->births_at_peak = ledger->births;
    }
    if (added && UNLIKELY(ledger->births >= ledger->due_births))
        ledger->on_births();
    if (UNLIKELY(now >= ledger->due_time))
        ledger->on_due(ledger->listener);
}

/* Charges a free to the context that made it. */
void ledger_note_free(Ledger *ledger, ContextId context, size_t bytes);

/* Whether the sites add up to the totals, now and at the peak. O(sites). */
bool ledger_is_valid(const Ledger *ledger);
