#include "tool/requests.h"

#include "base/program_memory.h"
#include "base/text.h"
#include "leakwalk.h"
#include "profile/ledger.h"
#include "profile/marks.h"
#include "tool/heap_requests.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "tool/saving.h"

static Bool write_snapshot(Addr name)
{
    if (!name) {
        saving_write_numbered();
        return True;
    }
    const HChar *path = memory_string(name, VKI_PATH_MAX);
    const HChar *error = path ? saving_write_present(options_absolute_path(path), True)
                              : "the name is not a readable string";
    if (error)
        VG_(umsg)("Error: cannot write the snapshot %s: %s.\n", text_escaped(path ?: "", ""),
                  error);
    return !error;
}

static Bool set_mark(Addr name)
{
    const HChar *text = name ? memory_string(name, VKI_PATH_MAX) : "default";

    return text && mark_set(text);
}

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result)
{
    *result = 0;
    ledger_pause();
    switch (arguments[0]) {
    case VG_USERREQ__GDB_MONITOR_COMMAND:
        monitor_run((const HChar *)arguments[1]);
        *result = 1;
        return True;
    case LEAKWALK_REQUEST_SNAPSHOT:
        *result = write_snapshot(arguments[1]);
        return True;
    case LEAKWALK_REQUEST_MARK:
        *result = set_mark(arguments[1]);
        return True;
    default:
        return heap_requests_handle(thread, arguments, result);
    }
}
