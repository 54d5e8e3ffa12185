#include "native/inspect/copying.h"

#include "core/base/text.h"
#include "native/attach/refusals.h"
#include "native/inspect/stopping.h"
#include "native/observer/process/available_memory.h"
#include "native/observer/process/proc.h"
#include "native/observer/walking/memory.h"

ULong copying_bytes(void)
{
    const char *status = proc_text("status");

    return proc_bytes_field(status, "RssAnon") + proc_bytes_field(status, "VmSwap") +
           proc_bytes_field(status, "HugetlbPages");
}

typedef struct {
    bool insists, is_done;
    unsigned asked_at;
} Copying;

/* To look at every thread takes time too. */
static bool may_go_on(void *data)
{
    enum { INTERVAL_MS = 10 };
    Copying *copying = data;

    if (copying->insists || platform_milliseconds() - copying->asked_at < INTERVAL_MS)
        return true;

    bool has_held = stopping_has_held();

    copying->asked_at = platform_milliseconds();
    return has_held;
}

static void copy(void *data)
{
    ((Copying *)data)->is_done = memory_copy_all(true, may_go_on, data);
}

/* The graph is built beside the copy, and can be as large. A thread that wakes as often as the copy
 * takes is found before any is stopped. */
bool copying_take(Subject *subject, bool insists)
{
    enum { BYTES_A_MILLISECOND = 2 << 20, SHORTEST_WATCH_MS = 30, LONGEST_WATCH_MS = 1000 };
    Copying copying = {.insists = insists};

    memory_release();
    stopping_watch(
        subject, MIN(SHORTEST_WATCH_MS + copying_bytes() / BYTES_A_MILLISECOND, LONGEST_WATCH_MS));

    ULong bytes = copying_bytes();
    ULong available = available_bytes();

    subject->most_bytes = bytes + bytes / 8 + (4 << 20);
    if (2 * bytes > available || subject->most_bytes > SIZE_MAX / 2 ||
        !memory_reserve(subject->most_bytes, true))
        refuse(
            "a copy of its memory and the work on that need about %s, which is not free here. "
            "--long-pause=yes needs no copy, but stops the process for some seconds for each GB. "
            "Or take a core with gcore, and inspect that elsewhere",
            text_rounded(2 * bytes));
    stopping_run(subject, copy, &copying);
    if (insists && !copying.is_done)
        refuse("it grows faster than its memory can be copied");
    return copying.is_done && (insists || !subject->has_moved);
}
