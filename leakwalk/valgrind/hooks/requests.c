#include "valgrind/hooks/requests.h"

#include "core/base/text.h"
#include "leakwalk.h"
#include "record/heap/heap.h"
#include "record/heap/marks.h"
#include "record/saving/saving.h"
#include "record/saving/writers.h"
#include "record/scan/own_process.h"
#include "valgrind/allocator/heap_requests.h"
#include "valgrind/allocator/replacement.h"
#include "valgrind/hooks/leak_requests.h"
#include "valgrind/monitor/monitor.h"
#include "valgrind/options/options.h"

static Bool write_snapshot(Addr name)
{
    if (!name) {
        saving_write_numbered();
        return True;
    }
    const HChar *path = process_string(&own_process, name, VKI_PATH_MAX);
    const HChar *error = path ? write_present(options_absolute_path(path), True)
                              : "the name is not a readable string";
    if (error)
        VG_(umsg)("Error: cannot write the snapshot %s: %s.\n", text_escaped(path ?: "", ""),
                  error);
    return !error;
}

static Bool set_mark(Addr name)
{
    const HChar *text = name ? process_string(&own_process, name, VKI_PATH_MAX) : "default";

    return text && mark_set(text);
}

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result)
{
    *result = 0;
    heap_pause();
    if (replacement_handle_request(thread, arguments))
        return True;
    switch (arguments[0]) {
    case VG_USERREQ__GDB_MONITOR_COMMAND:
        options_follow_valgrind();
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
        return leak_requests_handle(arguments) || heap_requests_handle(thread, arguments, result);
    }
}
