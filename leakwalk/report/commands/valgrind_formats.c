/* The formats that the tool itself writes. */
#include "output/callgrind.h"
#include "output/massif.h"
#include "output/xtree.h"
#include "report/commands/commands.h"

int command_massif(OutputFile *file, const Profile *profile)
{
    massif_write_snapshots(file, profile->snapshots);
    return 0;
}

/* KCachegrind opens on the first event. Those that the tool also writes keep its names. */
int command_callgrind(OutputFile *file, const Profile *profile)
{
    static const char *const events[REPORT_MEASURES] = {"cur", "peak", "tot", "tmp", "totFd", "R",
                                                        "P",   "I",    "D",   "G",   "leak"};
    UInt measures[] = {options_measure(profile, PROFILE_PEAK),
                       PROFILE_PEAK,
                       PROFILE_LIVE,
                       PROFILE_TOTAL,
                       PROFILE_TEMPORARY,
                       PROFILE_FREED,
                       PROFILE_LEAKED};
    Xtree xtree = {.view_of = view_for_files};

    for (UInt i = 0; i < COUNT_OF(measures); i++) {
        UInt measure = measures[i];

        if (profile->measures[measure] && (i == 0 || measure != measures[0]))
            xtree.measures[xtree.count++] = (XtreeMeasure){
                events[measure], measure_meaning(measure), profile->measures[measure]};
    }
    callgrind_write(file, &xtree);
    return 0;
}
