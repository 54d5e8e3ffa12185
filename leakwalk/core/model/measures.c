#include "core/model/measures.h"

MeasureNames measure_names(Measure measure)
{
    static const MeasureNames others[MEASURES] = {
        [MEASURE_LIVE] = {"live", "live at the end", "cur"},
        [MEASURE_PEAK] = {"peak", "live at the peak", "peak"},
        [MEASURE_TOTAL] = {"total", "allocated in all", "tot"},
        [MEASURE_TEMPORARY] = {"temporary", "freed before the next allocation", "tmp"},
        [MEASURE_FREED] = {"freed", "freed in all", "totFd"},
        [MEASURE_LEAKED] = {"leaked", "leaked", "leak"},
        [MEASURE_PINNED] = {"pinned", "free, but pinned by live blocks", "pin"},
    };
    static const char *const events[RESOURCES] = {NULL, "map", "file", "unjoined", "fd"};
    Resource resource = measure_resource(measure);

    if (resource != RESOURCE_HEAP)
        return (MeasureNames){resource_names[resource].name, resource_names[resource].state,
                              events[resource]};
    if (others[measure].name)
        return others[measure];
    const LeakKindNames *kind = &leak_kinds[measure - MEASURE_FIRST_KIND];
    return (MeasureNames){kind->name, kind->words, kind->event};
}

const char *const *measure_choices(void)
{
    static const char *names[MEASURES + 1];

    for (Measure measure = 0; measure < MEASURES; measure++)
        names[measure] = measure_names(measure).name;
    return names;
}
