#include "profile/threads.h"

#include "base/text.h"

enum { MOST_RECORDS = 1 << 16 };

Table thread_records;
UShort running_thread_record;

static struct {
    Int *record_of; /* By thread; -1 for none. */
    UInt started;
    UInt search_from;
} threads;

void threads_init(void)
{
    threads.record_of = NEW_ZEROED(Int, VG_N_THREADS);
    VG_(memset)(threads.record_of, -1, VG_N_THREADS * sizeof(Int));
    table_append(&thread_records, sizeof(ThreadRecord));
}

static UInt unused_record(void)
{
    enum { MOST_TRIES = 64 };
    UInt tries = thread_records.count < MOST_RECORDS ? MOST_TRIES : MOST_RECORDS;

    while (tries-- > 0) {
        UInt id = threads.search_from++ % thread_records.count;

        if (id && !thread_by_id(id)->thread && !thread_by_id(id)->blocks)
            return id;
    }
    return thread_records.count < MOST_RECORDS ? table_append(&thread_records, sizeof(ThreadRecord))
                                               : 0;
}

void threads_start_running(ThreadId thread)
{
    if (UNLIKELY(threads.record_of[thread] < 0)) {
        UInt id = unused_record();

        threads.record_of[thread] = (Int)id;
        threads.started++;
        if (id)
            *thread_by_id(id) = (ThreadRecord){
                .thread = thread, .serial = threads.started, .kernel_id = VG_(gettid)()};
    }
    running_thread_record = threads.record_of[thread];
}

UInt thread_serial(ThreadId thread)
{
    return threads.record_of[thread] > 0 ? thread_by_id(threads.record_of[thread])->serial : 0;
}

/* The kernel knows the name whichever way it was set. */
const HChar *thread_name(ThreadRecord *record)
{
    HChar path[48];

    VG_(sprintf)(path, "/proc/self/task/%d/comm", record->kernel_id);
    Int file = record->thread ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
    if (file >= 0) {
        Int length = VG_(read)(file, record->name, sizeof record->name);

        record->name[MAX(length, 1) - 1] = '\0'; /* Over the newline. */
        VG_(close)(file);
    }
    return text_escaped(record->name, "");
}

void threads_end(ThreadId thread)
{
    if (threads.record_of[thread] > 0) {
        ThreadRecord *record = thread_by_id(threads.record_of[thread]);

        if (record->blocks)
            thread_name(record);
        record->thread = VG_INVALID_THREADID;
    }
    threads.record_of[thread] = -1;
}

void threads_forked(ThreadId survivor)
{
    if (threads.record_of[survivor] > 0)
        thread_by_id(threads.record_of[survivor])->kernel_id = VG_(gettid)();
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
