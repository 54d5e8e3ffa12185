/* The process that is inspected, whether it runs or has left a core. Its memory and its mappings
 * are those of native/observer/walking/memory.h. */
#pragma once

#include "core/base/text.h"

enum { MOST_REGISTER_BYTES = 34 * 8 };

typedef struct {
    int id;             /* The kernel's. */
    Addr sp, pc;        /* Each is 0 if it is not known. */
    bool has_registers; /* Otherwise only some are there. */
    uint8_t registers[MOST_REGISTER_BYTES];
} SubjectThread;

typedef struct {
    const char *target; /* One of target_names. */
    unsigned word_bytes;
    int pid;
    const char *command;
    Array *threads;      /* Of SubjectThread. */
    Addr in_first_stack; /* An address in the stack that it was started with, or 0. */

    ULong most_bytes;    /* Of memory that it has written. */
    ULong missing_bytes; /* Of a core that is cut short. */
    bool lacks_files;    /* Its core has no list of those that were mapped. */
    bool has_moved;      /* Some thread ran as its memory was read. */
    bool was_busy;       /* Some thread was stopped while it ran. */
} Subject;

/* Whether a file is a library that has an allocator whose heaps can be read. */
static inline bool is_allocators_file(const char *path)
{
    static const char *const libraries[] = {"libc.so*", "libc-2*", "libjemalloc*", NULL};

    return text_matches_any(text_file_name(path), libraries);
}

static inline unsigned word_bytes_of(const char *target)
{
    return strstr(target, "64") ? 8 : 4;
}
