#include "valgrind/stacks/threads.h"

#include "core/base/text.h"
#include "valgrind/platform/chroot_paths.h"

static Int *record_of; /* By thread; -1 for none. */

void threads_init(void)
{
    record_of = NEW_UNSET(NULL, Int, VG_N_THREADS);
    /* The kernel has named the process after the tool's file, and threads inherit that. */
    system_call(__NR_prctl, VKI_PR_SET_NAME, (UWord)text_file_name(VG_(args_the_exename)), 0);
}

void threads_start_running(ThreadId thread)
{
    if (UNLIKELY(record_of[thread] < 0))
        record_of[thread] = thread_record_start(thread, VG_(gettid)());
    running_thread_record = record_of[thread];
}

UInt thread_serial(ThreadId thread)
{
    return record_of[thread] > 0 ? thread_by_id(record_of[thread])->serial : 0;
}

/* The kernel knows the name whichever way it was set. */
const HChar *thread_name(ThreadRecord *record)
{
    HChar line[THREAD_NAME_BYTES + 1];

    if (record->thread &&
        path_read(text_brief("/proc/self/task/%d/comm", record->kernel_id), line, sizeof line))
        VG_(strlcpy)(record->name, line, VG_(strlen)(line)); /* Without the newline. */
    return text_escaped(record->name, "");
}

void threads_end(ThreadId thread)
{
    if (record_of[thread] > 0) {
        ThreadRecord *record = thread_by_id(record_of[thread]);

        if (record->blocks)
            thread_name(record);
        record->thread = VG_INVALID_THREADID;
    }
    record_of[thread] = -1;
}

void threads_forked(ThreadId survivor)
{
    if (record_of[survivor] > 0)
        thread_by_id(record_of[survivor])->kernel_id = VG_(gettid)();
}

Bool threads_have_stack_in(Addr start, Addr last)
{
    ThreadId thread;
    Addr low;
    Addr high;

    VG_(thread_stack_reset_iter)(&thread);
    while (VG_(thread_stack_next)(&thread, &low, &high)) {
        if (start <= high && high <= last)
            return True;
    }
    return False;
}
