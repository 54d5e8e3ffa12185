/* The formats that the tool itself writes. */
#include "core/formats/callgrind.h"
#include "core/formats/massif.h"
#include "core/formats/xtree_file.h"
#include "report/commands/commands.h"

int command_massif(Output *out, const Request *request)
{
    massif_write(out, &request->input->file.profile);
    return 0;
}

/* KCachegrind opens on the first event. */
int command_callgrind(Output *out, const Request *request)
{
    const Profile *profile = &request->input->file.profile;
    unsigned measures[] = {input_measure(request->input, MEASURE_PEAK),
                           MEASURE_PEAK,
                           MEASURE_LIVE,
                           MEASURE_TOTAL,
                           MEASURE_TEMPORARY,
                           MEASURE_FREED,
                           MEASURE_LEAKED};
    Xtree xtree = {0};

    input_add_leak_kinds(request->input);
    for (unsigned i = 0; i < COUNT_OF(measures); i++) {
        unsigned measure = measures[i];

        if (profile->measures[measure] && (i == 0 || measure != measures[0]))
            xtree_add(&xtree, profile, measure);
    }
    callgrind_write(out, &profile->run, &xtree);
    return 0;
}
