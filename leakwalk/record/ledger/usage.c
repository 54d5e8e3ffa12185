#include "record/ledger/usage.h"

static inline Share share_of(const Ledger *ledger, SiteId id, Measure measure)
{
    Site *site = site_at(&ledger->sites, id);

    switch (measure) {
    case MEASURE_LIVE:
        return (Share){site->context, (Long)site->live_bytes, site->live_blocks};
    case MEASURE_PEAK:
        ledger_keep_peak(ledger, site);
        return (Share){site->context, (Long)site->peak_bytes, site->peak_blocks};
    case MEASURE_TEMPORARY:
        return (Share){site->context, (Long)site->temporary_bytes, (Long)site->temporary_blocks};
    default:
        return (Share){site->context, (Long)site->total_bytes, (Long)site->total_blocks};
    }
}

Array *usage_measure(const Ledger *ledger, Measure measure)
{
    Array *usage = NEW_ARRAY(Share);

    for (unsigned i = 0; measure == MEASURE_FREED && i < ledger->frees.count; i++) {
        const Frees *counts = HASH_AT(Frees, ledger->frees, i);

        usage_add(usage, counts->node.key, (Long)counts->bytes, (Long)counts->blocks);
    }
    for (SiteId id = 1; measure != MEASURE_FREED && id < ledger->sites.records.count; id++) {
        Share share = share_of(ledger, id, measure);

        usage_add(usage, share.context, share.bytes, share.blocks);
    }
    return usage;
}

/* Gives whether any of them holds bytes. */
static inline bool pack_sites(UsagePacker *packer, const Ledger *ledger, SiteId first, SiteId end,
                              Measure measure)
{
    size_t length_before = array_size(packer->bytes);

    for (SiteId id = MAX(first, 1); id < MIN(end, ledger->sites.records.count); id++) {
        Share share = share_of(ledger, id, measure);

        if (share.bytes)
            usage_pack(packer, share);
    }
    return array_size(packer->bytes) > length_before;
}

PackedUsage *usage_pack_live(Ledger *ledger, bool with_blocks)
{
    UsagePacker packer = usage_packer(with_blocks);

    for (SiteId first = 0; first < ledger->sites.records.count; first += SITES_IN_GROUP) {
        bool *may_be_live = &ledger->sites.group_may_be_live[first / SITES_IN_GROUP];

        *may_be_live = *may_be_live &&
                       pack_sites(&packer, ledger, first, first + SITES_IN_GROUP, MEASURE_LIVE);
    }
    return usage_packed(&packer, NULL);
}

PackedUsage *usage_pack_peak(const Ledger *ledger, bool with_blocks)
{
    UsagePacker packer = usage_packer(with_blocks);

    pack_sites(&packer, ledger, 0, ~0U, MEASURE_PEAK);
    return usage_packed(&packer, NULL);
}
