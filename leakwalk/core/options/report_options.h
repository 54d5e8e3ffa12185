/* What leakwalk-report has been asked for, beyond what it has in common with the recorders. */
#pragma once

#include "core/base/types.h"

enum { NOT_GIVEN = -1 };

typedef enum { FORMAT_TEXT, FORMAT_GNU, FORMAT_SARIF, FORMAT_JUNIT } ReportFormat;

typedef struct {
    char **words; /* The command and its files, or NULL. */
    const char *output_path;
    const char *since;         /* A profile file, or NULL. */
    const char *source_folder; /* Or NULL. */
    bool as_json, is_verbose;
    ReportFormat format;
    unsigned by_holder;
    bool infers_types;
    const char *skip_frames;
    int measure, depth, most_lines; /* Or NOT_GIVEN. */
    int callers;
    Long most_growth, most_line_growth; /* Or NOT_GIVEN. */
    unsigned shown_leak_kinds, error_leak_kinds, leak_frames;
} ReportOptions;

extern ReportOptions report_options;
