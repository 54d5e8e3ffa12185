/* Valgrind's readers of DWARF end the process at much that they do not understand. This turns that
 * into a failure of the reading alone, and tells the user what the run lacks because of it. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef enum {
    READING_DONE,
    READING_COMPLAINED, /* It met an error, and returned. */
    READING_ABANDONED,  /* It was left midway, so its own static state is stale. */
} Reading;

enum {
    GUARD_QUIET = 1,  /* What the reader prints is shown only with -v. */
    GUARD_STRICT = 2, /* It is abandoned at its first complaint. */
};

/* Calls do not nest. */
Reading reader_guard(void (*read)(void *), void *data, UInt flags);

/* What the run lacks of the object that is being read, from the least to the most. */
typedef enum {
    LACKS_NOTHING,
    LACKS_UNWIND_TABLES,
    LACKS_INLINED_CALLS,
    LACKS_SPLIT_PART,
    LACKS_DAMAGED_UNITS,
    LACKS_NEWER_UNITS,
    LACKS_COMPRESSED_SECTIONS,
} Lack;

/* When the object has been read, a note explains its greatest lack: once in a run for each kind, or
 * with -v for every object. */
void reader_note_lack(Lack lack);
