/* What leakwalk-report has been asked for, beyond what it has in common with the recorders. */
#pragma once

#include "core/base/types.h"

enum { NOT_GIVEN = -1 };

typedef struct {
    char **words; /* The command and its files, or NULL. */
    const char *output_path;
    const char *since;         /* A profile file, or NULL. */
    const char *source_folder; /* Or NULL. */
    bool as_json;
    unsigned by_holder;
    bool infers_types;
    const char *skip_frames;
    int measure, depth, most_lines; /* Or NOT_GIVEN. */
    int callers;
    Long most_growth; /* Or NOT_GIVEN. */
    unsigned shown_leak_kinds, error_leak_kinds, leak_frames;
    const char *leak_option; /* One that was given and is only for leaks, or NULL. */
} ReportOptions;

extern ReportOptions report_options;
