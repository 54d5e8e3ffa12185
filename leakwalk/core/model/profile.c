#include "report/profile/profile.h"

Table all_objects, all_calls, all_contexts;

const char *measure_name(UInt measure)
{
    static const char *const names[] = {REPORT_MEASURE_NAMES};

    return names[measure];
}

const char *measure_meaning(UInt measure)
{
    static const char *const meanings[REPORT_MEASURES] = {"live at the end",
                                                          "live at the peak",
                                                          "allocated in all",
                                                          "freed before the next allocation",
                                                          "freed in all",
                                                          "still reachable",
                                                          "possibly lost",
                                                          "indirectly lost",
                                                          "definitely lost",
                                                          "awaiting collection",
                                                          "leaked"};

    return meanings[measure];
}

XArray *snapshot_usage(const Snapshot *snapshot)
{
    Bool *is_known = g_new0(Bool, all_contexts.count);
    XArray *usage = NEW_ARRAY(Share);

    for (Word i = snapshot->detail->count; i-- > 0;) {
        const Share *change = ARRAY_AT(Share, snapshot->detail->changes, i);

        if (!is_known[change->context])
            usage_add(usage, change->context, change->bytes, 0);
        is_known[change->context] = True;
    }
    g_free(is_known);
    return usage;
}
