#include "record/ledger/ledger.h"

Ledger ledger_start(const char *resource, const char *unit, Clock *clock)
{
    return (Ledger){
        .resource = resource, .unit = unit, .clock = clock, .due_time = ~0ULL, .due_births = ~0ULL};
}

void ledger_note_free(Ledger *ledger, ContextId context, size_t bytes)
{
    Frees *counts = HASH_NODE(Frees, ledger->frees, context);

    counts->bytes += bytes;
    counts->blocks++;
}

bool ledger_is_valid(const Ledger *ledger)
{
    ULong live = 0;
    ULong peak = 0;

    for (SiteId id = 1; id < ledger->sites.records.count; id++) {
        Site site = *site_at(&ledger->sites, id);

        if (site.live_bytes && !ledger->sites.group_may_be_live[id / SITES_IN_GROUP])
            return false;
        ledger_keep_peak(ledger, &site);
        live += site.live_bytes;
        peak += site.peak_bytes;
    }
    return live == ledger->live.heap && peak == ledger->peak.heap &&
           totals_sum(ledger->live) <= ledger->peak_sum;
}
