/* Files of suppressions: memcheck's entries, those of a baseline, and LeakSanitizer's lines, in any
 * mixture. Only the entries for leaks are kept. */
#pragma once

#include "core/base/containers.h"
#include "core/base/output.h"
#include "core/model/leak_kinds.h"

typedef enum { FRAME_FUNCTION, FRAME_OBJECT, FRAME_SOURCE, FRAME_ANY_NUMBER } FrameTest;

typedef struct {
    FrameTest test;
    const char *pattern;
    unsigned line; /* Of a source. 0 stands for any. */
} FramePattern;

typedef enum {
    SUPPRESSION_FRAMES,   /* Memcheck:Leak */
    SUPPRESSION_PATH,     /* Leakwalk:Path */
    SUPPRESSION_ANYWHERE, /* leak:PATTERN */
} SuppressionForm;

typedef struct {
    SuppressionForm form;
    unsigned kinds; /* A bit for each LeakKind. */
    /* Of FramePattern, from the allocator outwards. For a path, of PathStep. For LeakSanitizer's,
     * one FramePattern that any frame's function, file or object may fit. */
    Array *frames;
    const char *name, *file;
    unsigned line;
    bool is_used;
} Suppression;

extern Array *all_suppressions; /* NULL if there are none. */

/* Some entry looks beyond the frames of a loss record, so no two stacks may share one. */
extern bool suppressions_see_whole_stacks;

/* Adds a file's entries, or refuses the option. */
void suppression_file_read(const char *argument, const char *path);

/* Checks a file in the same way, and writes it in the strict form that Valgrind's reader needs.
 * Every line keeps its number. Only the entries that Valgrind cannot match are added here. */
void suppression_file_clean(const char *argument, const char *path, Output *copy);

/* Whether some version of memcheck has this kind of entry, such as Leak or Addr4. */
bool suppression_kind_is_known(const char *kind);

/* A baseline's entry for a call path, with at most so many of its steps. Interned. */
const char *suppression_for_path(const Array *path, LeakKind kind, unsigned most_steps);
