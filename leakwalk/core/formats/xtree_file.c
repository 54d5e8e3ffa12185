#include "core/formats/xtree_file.h"

#include "core/base/text.h"
#include "core/formats/callgrind.h"
#include "core/formats/massif.h"

bool xtree_is_massif_name(const char *path)
{
    return strstr(text_file_name(path), ".ms") != NULL;
}

void xtree_write(Output *out, const char *path, const Run *run, const Xtree *xtree)
{
    if (xtree_is_massif_name(path))
        massif_write_xtree(out, run, xtree);
    else
        callgrind_write(out, run, xtree);
}

void xtree_add(Xtree *xtree, const Profile *profile, Measure measure)
{
    MeasureNames names = measure_names(measure);

    xtree->resources[xtree->count] = measure_resource(measure);
    xtree->measures[xtree->count++] =
        (XtreeMeasure){names.event, names.meaning, profile->measures[measure]};
}

Xtree xtree_of_memory(const Profile *profile)
{
    Xtree xtree = {0};

    xtree_add(&xtree, profile, MEASURE_LIVE);
    xtree.measures[0].meaning = "live now";
    if (profile->measures[MEASURE_FREED]) {
        xtree_add(&xtree, profile, MEASURE_TOTAL);
        xtree_add(&xtree, profile, MEASURE_FREED);
    }
    return xtree;
}
