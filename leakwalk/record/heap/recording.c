#include "record/heap/recording.h"

#include "record/heap/heap.h"
#include "record/ledger/usage.h"

Recording recording;

void recording_update_rows(Profile *profile)
{
    profile->objects = (Rows){0, all_objects.count};
    profile->calls = (Rows){0, all_calls.count};
    profile->contexts = (Rows){CONTEXT_FIRST_CALL, contexts_end()};
}

Profile recording_profile(unsigned parts)
{
    Profile profile = {.run = recording.run};

    recording_update_rows(&profile);
    for (Measure measure = 0; (parts & PART_MEASURES) && measure < MEASURE_FIRST_KIND; measure++) {
        if (measure != MEASURE_FREED || heap_ledger.counts_frees)
            profile.measures[measure] = usage_measure(&heap_ledger, measure);
    }
    if (parts & PART_SNAPSHOTS)
        profile.snapshots = timeline_snapshots(&recording.timeline);
    return profile;
}
