#include "tool/requests.h"

#include "base/text.h"
#include "heap/declared_blocks.h"
#include "leakwalk.h"
#include "profile/marks.h"
#include "stacks/capture.h"
#include "tool/heap_calls.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "tool/saving.h"

static Bool undeclare(ContextId context, Addr start)
{
    Block block;

    if (!declared_remove(start, &block))
        return False;
    heap_charge_free(context, &block);
    ledger_commit(0, ledger_remove(&block));
    return True;
}

/* Declaring a block again, or resizing it, moves it to the stack that did so. */
static void declare(ThreadId thread, Addr start, SizeT size)
{
    ContextId context = capture_thread(thread);
    Block block = {start, size, 0, {site_for(context, 0), running_thread_record}};

    undeclare(context, start);
    declared_add(&block);
    ledger_commit(ledger_add(&block), 0);
}

static void free_declared(ThreadId thread, Addr start)
{
    ContextId context = capture_thread(thread);

    if (!undeclare(context, start))
        heap_warn_of_bad_pointer("free", start, context);
}

/* NULL unless the program's string is readable to its end. */
static const HChar *program_text(Addr start, const HChar *if_null)
{
    for (Addr at = start; at && at - start < VKI_PATH_MAX && program_can_read(at, 1); at++) {
        if (!*(const HChar *)at)
            return text_intern((const HChar *)start);
    }
    return start ? NULL : if_null;
}

static Bool write_snapshot(Addr name)
{
    if (!name) {
        saving_write_numbered();
        return True;
    }
    const HChar *path = program_text(name, NULL);
    const HChar *error = path ? saving_write_present(options_absolute_path(path), True)
                              : "the name is not a readable string";
    if (error)
        VG_(umsg)("Error: cannot write the snapshot %s: %s.\n", text_escaped(path ?: "", ""),
                  error);
    return !error;
}

static Bool set_mark(Addr name)
{
    const HChar *text = program_text(name, "default");

    return text && mark_set(text);
}

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result)
{
    *result = 0;
    switch (arguments[0]) {
    case VG_USERREQ__MALLOCLIKE_BLOCK:
    case VG_USERREQ__RESIZEINPLACE_BLOCK:
        if (arguments[1] && !options.pages_as_heap)
            declare(thread, arguments[1],
                    arguments[arguments[0] == VG_USERREQ__MALLOCLIKE_BLOCK ? 2 : 3]);
        return True;
    case VG_USERREQ__FREELIKE_BLOCK:
        if (arguments[1] && !options.pages_as_heap)
            free_declared(thread, arguments[1]);
        return True;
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
        return False;
    }
}
