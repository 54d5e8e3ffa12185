/* leakwalk-report's command line. Options that belong to one module are stored in that module. */
#pragma once

#include "report/profile/profile.h"

enum { EXIT_GREW = 1, EXIT_TROUBLE = 2 };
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

/* Sets the views and the files' headers up for a profile. */
void options_apply_to(const Profile *profile);

/* The measure that was asked for, or else `usual`. Fails if the profile lacks it. */
UInt options_measure(const Profile *profile, UInt usual);

__attribute__((noreturn)) void fail(const char *format, ...) PRINTF_CHECK(1, 2);
