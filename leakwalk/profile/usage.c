#include "profile/usage.h"

#include "profile/ledger.h"

typedef struct {
    VgHashNode node; /* Keyed by context. */
    ULong bytes, blocks;
} Frees;

static VgHashTable *frees;

void usage_add(XArray *usage, ContextId context, Long bytes, Long blocks)
{
    if (bytes || blocks)
        VG_(addToXA)(usage, &(Share){context, bytes, blocks});
}

Share usage_total(const XArray *usage)
{
    Share total = {0};

    for (Word i = 0; i < array_size(usage); i++) {
        total.bytes += ARRAY_AT(Share, usage, i)->bytes;
        total.blocks += ARRAY_AT(Share, usage, i)->blocks;
    }
    return total;
}

void usage_note_free(ContextId context, SizeT bytes)
{
    if (!frees)
        frees = VG_(HT_construct)("frees");
    Frees *counts = VG_(HT_lookup)(frees, context);
    if (!counts) {
        counts = NEW(Frees);
        counts->node.key = context;
        VG_(HT_add_node)(frees, counts);
    }
    counts->bytes += bytes;
    counts->blocks++;
}

static void add_frees(XArray *usage)
{
    const Frees *counts;

    VG_(HT_ResetIter)(frees);
    while ((counts = VG_(HT_Next)(frees)))
        usage_add(usage, counts->node.key, (Long)counts->bytes, (Long)counts->blocks);
}

XArray *usage_measure(Measure measure)
{
    XArray *usage = NEW_ARRAY(Share);

    if (measure == MEASURE_FREED) {
        if (frees)
            add_frees(usage);
        return usage;
    }
    for (SiteId id = 1; id < all_sites.count; id++) {
        Site *site = site_by_id(id);

        ledger_keep_peak(site);
        if (measure == MEASURE_LIVE)
            usage_add(usage, site->context, (Long)site->live_bytes, site->live_blocks);
        else if (measure == MEASURE_PEAK)
            usage_add(usage, site->context, (Long)site->peak_bytes, site->peak_blocks);
        else
            usage_add(usage, site->context, (Long)site->total_bytes, (Long)site->total_blocks);
    }
    return usage;
}

struct PackedUsage {
    UInt count;
    struct __attribute__((packed)) {
        ContextId context;
        SizeT bytes;
    } shares[];
};

PackedUsage *usage_pack_live(void)
{
    UInt count = 0;

    for (SiteId id = 1; id < all_sites.count; id++)
        count += site_by_id(id)->live_bytes != 0;
    PackedUsage *packed =
        VG_(malloc)("PackedUsage", sizeof *packed + count * sizeof packed->shares[0]);
    packed->count = 0;
    for (SiteId id = 1; id < all_sites.count; id++) {
        const Site *site = site_by_id(id);

        if (site->live_bytes) {
            packed->shares[packed->count].context = site->context;
            packed->shares[packed->count++].bytes = site->live_bytes;
        }
    }
    return packed;
}

XArray *usage_unpack(const PackedUsage *packed)
{
    XArray *usage = NEW_ARRAY(Share);

    for (UInt i = 0; i < packed->count; i++)
        usage_add(usage, packed->shares[i].context, (Long)packed->shares[i].bytes, 0);
    return usage;
}
