/* Files of suppressions, in Valgrind's format. Only the entries for leaks are kept. */
#pragma once

#include "core/base/containers.h"
#include "core/base/output.h"

typedef enum { FRAME_FUNCTION, FRAME_OBJECT, FRAME_SOURCE, FRAME_ANY_NUMBER } FrameTest;

typedef struct {
    FrameTest test;
    const char *pattern;
    unsigned line; /* Of a source. 0 stands for any. */
} FramePattern;

typedef struct {
    unsigned kinds; /* A bit for each LeakKind. */
    Array *frames;  /* Of FramePattern, from the allocator outwards. */
} Suppression;

extern Array *all_suppressions; /* NULL if there are none. */

/* Adds a file's entries, or refuses the option. */
void suppression_file_read(const char *argument, const char *path);

/* Checks a file in the same way, and writes it in the strict form that Valgrind's reader needs.
 * Every entry is there, whatever its tool, and every line keeps its number. */
void suppression_file_clean(const char *argument, const char *path, Output *copy);

/* Whether some version of memcheck has this kind of entry, such as Leak or Addr4. */
bool suppression_kind_is_known(const char *kind);
