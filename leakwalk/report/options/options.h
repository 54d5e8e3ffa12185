/* leakwalk-report's command line. Options that belong to one module are stored in that module. */
#pragma once

#include "core/model/profile.h"
#include "report/host/host.h"

enum { NOT_GIVEN = -1 };

typedef struct {
    char **words; /* The command and its files. */
    char *output_path;
    const char *since;         /* A profile file, or NULL. */
    const char *source_folder; /* Or NULL. */
    gboolean as_json;
    bool by_holder;
    bool infers_types;
    const char *skip_frames;
    int measure, depth, most_lines; /* Or NOT_GIVEN. */
    int callers;
    Long most_growth; /* Or NOT_GIVEN. */
    unsigned shown_leak_kinds, error_leak_kinds, leak_frames;
    const char *leak_option; /* One that was given and is only for leaks, or NULL. */
} ReportOptions;

extern ReportOptions report_options;

void options_parse(char **arguments, const char *list_of_commands);

/* Sets the views up for a profile. */
void options_apply_to(const Profile *profile);

/* How many rows a listing shows. */
unsigned options_most_lines(void);

/* Refuses the argument unless the value is a number in the range. */
int parse_count(const char *argument, const char *value, ULong least, ULong most);
