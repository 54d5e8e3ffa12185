#include "output/xtree.h"

#include "base/text.h"
#include "output/callgrind.h"
#include "output/massif.h"
#include "profile/usage.h"

static void write_event(OutputFile *file, UInt number, const Xtree *xtree)
{
    const XtreeMeasure *measure = &xtree->measures[number / 2];
    Bool in_blocks = number % 2;
    XArray *usage = VG_(cloneXA)("Share", measure->usage);
    Snapshot snapshot = {.kind = SNAPSHOT_DETAILED, .time = number};

    for (Word i = 0; i < array_size(usage); i++) {
        Share *share = ARRAY_AT(Share, usage, i);

        if (in_blocks)
            share->bytes = share->blocks;
        snapshot.totals.heap += share->bytes;
    }
    massif_write_snapshot(file, number, &snapshot, usage, xtree->view_of,
                          text_format("%s%s : %s %s", measure->name, in_blocks ? "Bk" : "B",
                                      in_blocks ? "blocks" : "bytes", measure->meaning));
}

static void write_as_massif(OutputFile *file, const void *data)
{
    const Xtree *xtree = data;

    massif_write_header(file);
    for (UInt event = 0; event < 2 * xtree->count; event++)
        write_event(file, event, xtree);
}

Bool xtree_is_massif_name(const HChar *path)
{
    return VG_(strstr)(text_file_name(path), ".ms") != NULL;
}

const HChar *xtree_write(const HChar *path, const Xtree *xtree)
{
    const HChar *error =
        file_write(path, xtree_is_massif_name(path) ? write_as_massif : callgrind_write, xtree);

    for (UInt i = 0; i < xtree->count; i++)
        VG_(deleteXA)(xtree->measures[i].usage);
    return error;
}

Xtree xtree_of_memory(void)
{
    Xtree xtree = {{{"cur", "live now", usage_measure(MEASURE_LIVE)}}, 1, view_for_files};

    if (VG_(clo_xtree_memory) == Vg_XTMemory_Full) {
        xtree.measures[xtree.count++] =
            (XtreeMeasure){"tot", "allocated in all", usage_measure(MEASURE_ALLOCATED)};
        xtree.measures[xtree.count++] =
            (XtreeMeasure){"totFd", "freed in all", usage_measure(MEASURE_FREED)};
    }
    return xtree;
}
