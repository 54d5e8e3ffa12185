#include "valgrind/monitor/monitor.h"

#include "core/answers/listing.h"
#include "record/heap/threads.h"
#include "record/questions/live.h"
#include "record/questions/reply.h"
#include "valgrind/monitor/memory_map.h"
#include "valgrind/platform/outputs.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/threads.h"

static void answer_stacks(Inquiry *inquiry)
{
    if (!inquiry_ends(inquiry))
        return;
    for (UInt id = 1; id < thread_records.count; id++) {
        ThreadRecord *record = thread_by_id(id);

        if (record->thread) {
            VG_(gdb_printf)("Thread %u \"%s\" (LWP %d):\n", record->serial, thread_name(record),
                            record->kernel_id);
            list_stack(inquiry->out,
                       view_whole(capture_thread(record->thread), view_options.depth));
        }
    }
}

static Int most_bytes_first(const void *first, const void *second)
{
    const ThreadRecord *one = first;
    const ThreadRecord *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: THREE_WAY(one->serial, other->serial);
}

static void answer_threads(Inquiry *inquiry)
{
    if (!inquiry_ends(inquiry))
        return;
    Array *records = NEW_ARRAY(ThreadRecord);
    for (UInt id = 0; id < thread_records.count; id++) {
        if (thread_by_id(id)->thread || thread_by_id(id)->blocks)
            array_add(records, thread_by_id(id));
    }
    array_sort(records, most_bytes_first);
    for (size_t i = 0; i < array_size(records); i++) {
        ThreadRecord *record = ARRAY_AT(ThreadRecord, records, i);

        VG_(gdb_printf)("%'14lu B in %'lu block%s from ", (SizeT)record->bytes,
                        (SizeT)record->blocks, plural(record->blocks));
        if (record->serial)
            VG_(gdb_printf)("thread %u \"%s\" (%s)\n", record->serial, thread_name(record),
                            record->thread ? text_brief("LWP %d", record->kernel_id) : "ended");
        else
            VG_(gdb_printf)("other threads, or from before the first\n");
    }
    array_delete(records);
}

static void answer_memory(Inquiry *inquiry)
{
    if (inquiry_ends(inquiry))
        memory_map_print(inquiry->out);
}

void monitor_run(const HChar *line)
{
    static const Command own[] = {{"stacks", .answer = answer_stacks},
                                  {"threads", .answer = answer_threads},
                                  {"memory", .answer = answer_memory},
                                  {0}};

    if (text_starts_with(line, REPLY_COMMAND))
        reply_answer(line + strlen(REPLY_COMMAND), &debugger_output, own);
    else
        live_answer(line, &debugger_output, own);
}
