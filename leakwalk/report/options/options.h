/* leakwalk-report's command line. Options that belong to one module are stored in that module. */
#pragma once

#include "core/model/profile.h"
#include "report/host/host.h"

enum { NOT_GIVEN = -1 };

typedef struct {
    char **words; /* The command and its files. */
    char *output_path;
    const char *skip_frames;
    int measure, depth; /* Or NOT_GIVEN. */
    int most_lines, callers;
    Long most_growth; /* Or NOT_GIVEN. */
} ReportOptions;

extern ReportOptions report_options;

void options_parse(char **arguments, const char *list_of_commands);

/* Sets the views up for a profile. */
void options_apply_to(const Profile *profile);
