#include "native/counting/tallies.h"

#include "record/heap/heap.h"

/* A block's death can be folded in before its birth, which another thread still has. What would
 * take a count below nothing waits here. */
typedef struct {
    Long bytes, blocks;
} Debt;

static Table debts; /* By site. */
static Long extra_debt;

static ULong settled(ULong count, Long change, Long *debt)
{
    Long sum = (Long)count + change - *debt;

    *debt = MAX(-sum, 0);
    return MAX(sum, 0);
}

static void fold_one(const Tally *tally)
{
    Site *site = site_by_id(tally->site);
    Debt *debt = TABLE_REACH(Debt, debts, tally->site);

    ledger_keep_peak(&heap_ledger, site);
    heap_ledger.live.heap -= site->live_bytes;
    site->live_bytes = settled(site->live_bytes, tally->bytes, &debt->bytes);
    site->live_blocks = settled(site->live_blocks, tally->blocks, &debt->blocks);
    heap_ledger.live.heap += site->live_bytes;
    site->total_bytes += tally->total_bytes;
    site->total_blocks += tally->total_blocks;
    site->temporary_bytes += tally->temporary_bytes;
    site->temporary_blocks += tally->temporary_blocks;
    heap_ledger.sites.group_may_be_live[tally->site / SITES_IN_GROUP] = true;
}

void tallies_fold(Tallies *tallies)
{
    if (!tallies->count)
        return;
    for (unsigned i = 0; i < tallies->count; i++)
        fold_one(&tallies->all[i]);
    heap_ledger.live.extra = settled(heap_ledger.live.extra, tallies->extra, &extra_debt);
    /* As a rise, whichever it was: that moves a clock of bytes, and looks for a new peak. */
    heap_commit(MAX(tallies->moved, 1), 0);
    memset(tallies, 0, offsetof(Tallies, all));
}
