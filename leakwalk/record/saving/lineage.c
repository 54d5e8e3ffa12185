#include "record/saving/lineage.h"

bool lineage_makes_master(const Lineage *lineage, GoneTest is_gone)
{
    return !lineage->is_in_other_namespace && lineage->last_child && !is_gone(lineage->last_child);
}

void lineage_descend(Lineage *lineage, int parent, bool sees_parent)
{
    if (lineage->generation < COUNT_OF(lineage->ancestors))
        lineage->ancestors[lineage->generation] = parent;
    lineage->generation++;
    lineage->last_child = 0;
    lineage->is_in_other_namespace |= !sees_parent;
}

bool lineage_has_plain_name(const Lineage *lineage, int process, int master, GoneTest is_gone)
{
    if (!lineage->generation)
        return true;
    if (lineage->is_in_other_namespace || lineage->generation > COUNT_OF(lineage->ancestors) ||
        (master && master != process))
        return false;
    for (unsigned i = lineage->generation; i-- > 0;) {
        if (!is_gone(lineage->ancestors[i]))
            return false;
    }
    return true;
}
