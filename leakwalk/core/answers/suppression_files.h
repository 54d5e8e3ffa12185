/* Files of suppressions, in Valgrind's format. Only the entries for leaks are kept. */
#pragma once

#include "core/base/containers.h"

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
