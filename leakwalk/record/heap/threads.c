#include "record/heap/threads.h"

enum { MOST_RECORDS = 1 << 16 };

Table thread_records;
uint16_t running_thread_record;

void thread_records_init(void)
{
    table_append(&thread_records, sizeof(ThreadRecord));
}

static unsigned unused_record(void)
{
    enum { MOST_TRIES = 64 };
    static unsigned search_from;
    unsigned tries = thread_records.count < MOST_RECORDS ? MOST_TRIES : MOST_RECORDS;

    while (tries-- > 0) {
        unsigned id = search_from++ % thread_records.count;

        if (id && !thread_by_id(id)->thread && !thread_by_id(id)->blocks)
            return id;
    }
    return thread_records.count < MOST_RECORDS ? table_append(&thread_records, sizeof(ThreadRecord))
                                               : 0;
}

uint16_t thread_record_start(unsigned thread, int kernel_id)
{
    static unsigned started;
    unsigned id = unused_record();

    started++;
    if (id)
        *thread_by_id(id) =
            (ThreadRecord){.thread = thread, .serial = started, .kernel_id = kernel_id};
    return id;
}
