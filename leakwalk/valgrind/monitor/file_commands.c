/* The monitor commands that write files. */
#include "core/saving/file.h"
#include "record/run/profile_walks.h"
#include "record/saving/file_names.h"
#include "record/saving/writers.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"
#include "valgrind/options/options.h"

static const HChar *snapshot_path(const HChar *argument)
{
    return file_usable_path(options_absolute_path(*argument ? argument : "massif.vgdb.out"));
}

void command_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, write_present(path, False));
}

void command_detailed_snapshot(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, write_present(path, True));
}

void command_all_snapshots(HChar *arguments)
{
    const HChar *path = snapshot_path(arguments);

    monitor_report_file(path, write_timeline(path));
}

static void write_to_pattern(const HChar *pattern, const HChar *(*write)(const HChar *path))
{
    const HChar *problem;
    const HChar *path = file_name_expand(pattern, &problem);

    if (path)
        path = file_usable_path(path);
    monitor_report_file(path ?: pattern, path ? write(path) : problem);
}

void command_xtmemory(HChar *arguments)
{
    write_to_pattern(*arguments ? arguments : "xtmemory.kcg.%p.%n", write_memory_tree);
}

void command_profile(HChar *arguments)
{
    write_to_pattern(*arguments ? arguments : "leakwalk.out.%p.%n", profile_walks_write);
}
