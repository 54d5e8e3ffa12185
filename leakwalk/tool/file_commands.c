/* Massif's monitor commands, which write files. */
#include "tool/commands.h"
#include "tool/file_names.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "tool/saving.h"

static const HChar *snapshot_path(const HChar *argument)
{
    return options_absolute_path(*argument ? argument : "massif.vgdb.out");
}

void command_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, saving_write_present(path, False));
}

void command_detailed_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, saving_write_present(path, True));
}

void command_all_snapshots(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, saving_write_timeline(path));
}

void command_xtmemory(HChar *arguments)
{
    const HChar *problem;
    const HChar *path = file_name_expand(*arguments ? arguments : "xtmemory.kcg.%p.%n", &problem);

    monitor_report_file(path ?: arguments, path ? saving_write_xtree(path) : problem);
}
