#include "profile/usage.h"

#include "profile/ledger.h"

typedef struct {
    VgHashNode node; /* Keyed by context. */
    ULong bytes, blocks;
} Frees;

static VgHashTable *frees;

void usage_note_free(ContextId context, const Block *freed)
{
    if (!usage_counts_frees() || site_by_id(freed->owner.site)->ignored)
        return;
    Frees *counts = HASH_NODE(Frees, frees, context);
    counts->bytes += freed->size;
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
        else if (measure == MEASURE_TEMPORARY)
            usage_add(usage, site->context, (Long)site->temporary_bytes,
                      (Long)site->temporary_blocks);
        else
            usage_add(usage, site->context, (Long)site->total_bytes, (Long)site->total_blocks);
    }
    return usage;
}

/* Seven bits to a byte, lowest first, with the top bit set on all but the last. With no buffer,
 * only counts. */
static SizeT pack_number(UChar *buffer, SizeT at, SizeT number)
{
    do {
        if (buffer)
            buffer[at] = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);
        at++;
    } while (number >>= 7);
    return at;
}

static SizeT unpack_number(const UChar **next)
{
    SizeT number = 0;

    for (UInt shift = 0;; shift += 7) {
        number |= (SizeT)(**next & 0x7f) << shift;
        if (*(*next)++ < 0x80)
            return number;
    }
}

/* Pairs of a step to the next live site and its bytes, ended by a step of 0. */
static SizeT pack_live_sites(UChar *buffer)
{
    SizeT length = 0;
    SiteId previous = 0;

    for (SiteId first = 0; first < all_sites.count; first += SITES_IN_GROUP) {
        Bool *may_be_live = &group_may_be_live[first / SITES_IN_GROUP];
        SizeT length_before = length;

        for (SiteId id = first; *may_be_live && id < MIN(first + SITES_IN_GROUP, all_sites.count);
             id++) {
            if (site_by_id(id)->live_bytes) {
                length = pack_number(buffer, length, id - previous);
                length = pack_number(buffer, length, site_by_id(id)->live_bytes);
                previous = id;
            }
        }
        *may_be_live = length > length_before;
    }
    return pack_number(buffer, length, 0);
}

PackedUsage *usage_pack_live(void)
{
    UChar *buffer = VG_(malloc)("PackedUsage", pack_live_sites(NULL));

    pack_live_sites(buffer);
    return (PackedUsage *)buffer;
}

XArray *usage_unpack(const PackedUsage *packed)
{
    XArray *usage = NEW_ARRAY(Share);
    const UChar *next = (const UChar *)packed;

    for (SiteId id = 0, step; (step = unpack_number(&next));) {
        id += step;
        usage_add(usage, site_by_id(id)->context, (Long)unpack_number(&next), 0);
    }
    return usage;
}
