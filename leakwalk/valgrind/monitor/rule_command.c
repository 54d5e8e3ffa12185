/* The monitor command that lists and changes the rules of blame. */
#include "core/blame/rule_options.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/heap/uncounting.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"

void command_rule(HChar *arguments)
{
    const HChar *problem = *arguments ? rule_change(arguments, !recording.run.counts_pages) : NULL;

    if (problem) {
        monitor_error("%s", problem);
        return;
    }
    if (rules_exist(RULE_IGNORE_FN) && !recording.run.counts_pages)
        heap_uncount(view_is_ignored);
    rule_list_all(&debugger_output);
    if (view_options.skips_wrappers && !heap_state.on_probe)
        VG_(gdb_printf)("This run does not watch calls for wrappers, so it finds few of them.\n");
}
