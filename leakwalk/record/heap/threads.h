/* Live bytes by the thread that allocated them. A thread's record outlasts it for as long as its
 * blocks do, so a thread that reuses Valgrind's number starts with nothing. */
#pragma once

#include "base/containers.h"

enum { THREAD_NAME_BYTES = 16 };

typedef struct {
    SizeT bytes, blocks;
    ThreadId thread; /* Valgrind's number, or VG_INVALID_THREADID once it has ended. */
    UInt serial;     /* 1 for the first thread, and never reused. */
    Int kernel_id;
    HChar name[THREAD_NAME_BYTES]; /* As last read. */
} ThreadRecord;

/* Record 0 is shared by whatever threads come when all 65,535 others are taken. */
extern Table thread_records;
extern UShort running_thread_record;

static inline ThreadRecord *thread_by_id(UInt id)
{
    return TABLE_AT(ThreadRecord, thread_records, id);
}

void threads_init(void);

/* On the thread itself. */
void threads_start_running(ThreadId thread);
void threads_end(ThreadId thread);

/* In a child of fork, where only `survivor` is left. */
void threads_forked(ThreadId survivor);

/* 0 for a thread that has not run, or has ended. */
UInt thread_serial(ThreadId thread);

/* Escaped, and empty if the kernel will not say. */
const HChar *thread_name(ThreadRecord *record);

/* Whether a living thread's stack starts in [start, last]. */
Bool threads_have_stack_in(Addr start, Addr last);
