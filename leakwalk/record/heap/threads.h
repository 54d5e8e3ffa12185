/* Live bytes by the thread that allocated them. A thread's record outlasts it for as long as its
 * blocks do. The caller holds the recorder's lock. */
#pragma once

#include "core/base/table.h"

enum { THREAD_NAME_BYTES = 16 };

typedef struct {
    size_t bytes, blocks;
    unsigned thread; /* The recorder's number for it, or 0 once it has ended. */
    unsigned serial; /* 1 for the first thread, and never reused. */
    int kernel_id;
    char name[THREAD_NAME_BYTES]; /* As last read. */
} ThreadRecord;

/* Record 0 is shared by whatever threads come when all 65,535 others are taken. */
extern Table thread_records;

/* The record of the thread that holds the lock, which the recorder sets. */
extern uint16_t running_thread_record;

static inline ThreadRecord *thread_by_id(unsigned id)
{
    return TABLE_AT(ThreadRecord, thread_records, id);
}

void thread_records_init(void);
uint16_t thread_record_start(unsigned thread, int kernel_id);
