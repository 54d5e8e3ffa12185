/* Massif's monitor commands, which write files. */
#include "base/text.h"
#include "tool/commands.h"
#include "tool/file_names.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "tool/saving.h"

static const HChar *snapshot_path(const HChar *argument)
{
    return options_absolute_path(*argument ? argument : "massif.vgdb.out");
}

static void report(const HChar *path, const HChar *error)
{
    if (error)
        monitor_error("cannot write %s: %s", path, error);
    else
        VG_(gdb_printf)("Wrote %s\n", text_escaped(path, ""));
}

void command_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    report(path, saving_write_present(path, False));
}

void command_detailed_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    report(path, saving_write_present(path, True));
}

void command_all_snapshots(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    report(path, saving_write_timeline(path));
}

void command_xtmemory(HChar *arguments)
{
    const HChar *problem;
    const HChar *path = file_name_expand(*arguments ? arguments : "xtmemory.kcg.%p.%n", &problem);

    report(path ?: arguments, path ? saving_write_xtree(path) : problem);
}
