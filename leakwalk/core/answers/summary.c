#include "output/summary.h"

#include "base/text.h"
#include "output/listing.h"
#include "output/trend_listing.h"
#include "profile/ledger.h"
#include "profile/usage.h"
#include "stacks/capture.h"

enum { SITES_SHOWN = 5 };

static void print_cut_share(const XArray *peak)
{
    Long cut = 0;

    if (capture_options.mode == CAPTURE_SHADOW && !contexts_overflowed())
        return;
    for (Word i = 0; i < array_size(peak); i++) {
        const Share *share = ARRAY_AT(Share, peak, i);

        if (view_is_cut_short(share->context))
            cut += share->bytes;
    }
    if (cut)
        VG_(umsg)("Stacks are cut short for %.1f%% of the peak's bytes. %s\n",
                  100.0 * (double)cut / (double)ledger.peak.heap,
                  capture_options.mode == CAPTURE_SHADOW ? "Raise --max-contexts."
                                                         : "Use --capture=shadow for whole ones.");
}

void summary_print(void)
{
    XArray *peak = usage_measure(MEASURE_PEAK);
    XArray *live = usage_measure(MEASURE_LIVE);
    Long peak_blocks = usage_total(peak).blocks;
    Long live_blocks = usage_total(live).blocks;

    VG_(umsg)("\n");
    VG_(umsg)("At the end:  %'llu B in %'lld block%s\n", ledger.live.heap, live_blocks,
              plural(live_blocks));
    VG_(umsg)("At the peak: %'llu B in %'lld block%s\n", ledger.peak.heap, peak_blocks,
              plural(peak_blocks));
    list_sites(VG_(umsg), VG_(cloneXA)("Share", peak), (ListStyle){.most = SITES_SHOWN});
    list_trends(VG_(umsg), SITES_SHOWN);
    print_cut_share(peak);
    VG_(deleteXA)(peak);
    VG_(deleteXA)(live);
}
