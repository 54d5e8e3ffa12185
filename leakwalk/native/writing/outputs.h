/* What a copy of the process writes and prints. Each function is the whole work of a copy, takes an
 * Occasion, and gives a set of the OUTCOME flags. */
#pragma once

#include "core/model/profile.h"

enum { OUTCOME_NOT_WRITTEN = 1, OUTCOME_LEAKS = 2 };

typedef struct {
    int process;
    int log, scratch; /* Descriptors. The second is negative if there is none. */
    const char *path; /* Of a snapshot. */
    char suffix[32];  /* For the files' names. */
    bool is_routine, hides_errors;
    Epoch next_epoch;
    WalkNote kept; /* Of the graph in the scratch file. It has no moment if there is none. */
    void (*free_libraries)(void); /* Has the C and C++ libraries free their blocks. Or NULL. */
} Occasion;

int outputs_write_present(void *occasion);
int outputs_write_snapshot(void *occasion);

/* To the scratch file, as the program calls exit. */
int outputs_keep_graph(void *occasion);

/* With the summary, --why and the leak check. */
int outputs_write_last(void *occasion);
