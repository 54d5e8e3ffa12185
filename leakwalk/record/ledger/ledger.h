/* The ledger: what is live now, and what was live at the exact peak, in O(1) an operation.
 *
 * The peak's total only ever rises, so it serves as a stamp. A site whose stamp is out of date has
 * not changed since the peak: its live counts are its peak counts, and it copies them just before
 * it changes. */
#pragma once

#include "heap/block.h"
#include "profile/clock.h"
#include "profile/sites.h"
#include "profile/snapshot.h"
#include "profile/threads.h"

typedef struct {
    Totals live, peak;
    ULong peak_sum, peak_time;
    ULong changes;       /* How many there have been. */
    ULong next_snapshot; /* The time at which the timeline wants one. */
    SizeT admin_bytes;
    Addr latest_block; /* If it is freed before the next allocation, it was temporary. */
    ULong alarm_bytes; /* A pause with so large a heap calls `on_alarm`, which must raise it. */
    void (*on_alarm)(void);
} Ledger;

extern Ledger ledger;

static inline void ledger_keep_peak(Site *site)
{
    if (site->peak_stamp != ledger.peak_sum) {
        site->peak_stamp = ledger.peak_sum;
        site->peak_bytes = site->live_bytes;
        site->peak_blocks = site->live_blocks;
    }
}

/* Adding and removing are halves of a change, which ledger_commit ends. Each gives the bytes that
 * it moved, extra ones included. */
static inline SizeT ledger_add(const Block *block)
{
    Site *site = site_by_id(block->owner.site);
    SizeT extra = block->padding + ledger.admin_bytes;

    ledger.latest_block = block->start;
    if (UNLIKELY(site->ignored))
        return 0;
    ledger_keep_peak(site);
    group_may_be_live[block->owner.site / SITES_IN_GROUP] = True;
    site->live_bytes += block->size;
    site->live_blocks++;
    site->total_bytes += block->size;
    site->total_blocks++;
    thread_by_id(block->owner.thread)->bytes += block->size;
    thread_by_id(block->owner.thread)->blocks++;
    ledger.live.heap += block->size;
    ledger.live.extra += extra;
    return block->size + extra;
}

static inline SizeT ledger_remove(const Block *block)
{
    Site *site = site_by_id(block->owner.site);
    SizeT extra = block->padding + ledger.admin_bytes;

    if (UNLIKELY(site->ignored))
        return 0;
    ledger_keep_peak(site);
    site->live_bytes -= block->size;
    site->live_blocks--;
    if (block->start == ledger.latest_block) {
        site->temporary_bytes += block->size;
        site->temporary_blocks++;
    }
    thread_by_id(block->owner.thread)->bytes -= block->size;
    thread_by_id(block->owner.thread)->blocks--;
    ledger.live.heap -= block->size;
    ledger.live.extra -= extra;
    return block->size + extra;
}

/* Called when the clock reaches ledger.next_snapshot. The timeline defines it. */
void timeline_take_snapshot(void);

static inline void ledger_commit(SizeT added, SizeT removed)
{
    if (UNLIKELY(!added && !removed))
        return;
    clock_add_bytes(added > removed ? added - removed : removed - added);
    ledger.changes++;
    if (added > removed && totals_sum(ledger.live) > ledger.peak_sum) {
        ledger.peak = ledger.live;
        ledger.peak_sum = totals_sum(ledger.live);
        ledger.peak_time = clock_now();
    }
    if (UNLIKELY(clock_now() >= ledger.next_snapshot))
        timeline_take_snapshot();
}

/* Call before the heap shrinks or the program sleeps, where its pointers are all in order. Inside a
 * change they are not: a new block's address is in no register, and a resized one's is stale. */
static inline void ledger_pause(void)
{
    if (UNLIKELY(ledger.live.heap >= ledger.alarm_bytes))
        ledger.on_alarm();
}

/* For --stacks. */
void ledger_stack_grew(Addr start, SizeT bytes);
void ledger_stack_shrank(Addr start, SizeT bytes);
