#include "core/verdict/summary.h"

#include "core/answers/listing.h"
#include "core/verdict/inspected.h"

enum { SITES_SHOWN = 5 };

static void print_cut_share(Output *out, const Array *peak, const char *cure)
{
    Long cut = 0;

    for (size_t i = 0; i < array_size(peak); i++) {
        const Share *share = ARRAY_AT(Share, peak, i);

        if (view_is_cut_short(share->context))
            cut += share->bytes;
    }
    if (cut)
        print(out, "Stacks are cut short for %.1f%% of the peak's bytes. %s\n",
              100.0 * (double)cut / (double)usage_total(peak).bytes, cure);
}

void summary_print(Output *out, const Profile *profile, const Verdict *verdict, const char *cure)
{
    const Array *peak = profile->measures[MEASURE_PEAK];
    Buffer lines = buffer_start();

    verdict_print(out, verdict);
    if (profile->run.inspection) {
        inspected_print_totals(out, profile);
    } else {
        print(out, "\nAt the end:  %s\n", text_share(usage_total(profile->measures[MEASURE_LIVE])));
        print(out, "At the peak: %s\n", text_share(usage_total(peak)));
    }
    list_sites(&lines.out, peak, (ListStyle){.most = SITES_SHOWN});
    verdict_print_names(out, verdict, buffer_text(&lines));
    buffer_destroy(&lines);
    if (cure)
        print_cut_share(out, peak, cure);
}
