/* Writes the journal. The caller holds the recorder's lock. */
#pragma once

#include "native/shared/journal_records.h"

/* For a new session. */
void journal_start(void);

/* Both end the counting if there is no room, or if nobody reads the journal any more. */
#define JOURNAL(kind, ...) JOURNAL_WITH(kind, NULL, 0, __VA_ARGS__)
#define JOURNAL_WITH(kind, bytes, size, ...)                                                       \
    journal_add(kind, (ULong[]){__VA_ARGS__}, COUNT_OF(((ULong[]){__VA_ARGS__})), bytes, size)

/* More bytes than JOURNAL_MOST_BYTES are cut off. */
void journal_add(RecordKind kind, const ULong *fields, unsigned count, const void *bytes,
                 size_t size);
