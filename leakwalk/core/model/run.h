/* The run that a profile is of. */
#pragma once

#include "core/base/types.h"

typedef enum { TIME_INSTRUCTIONS, TIME_MILLISECONDS, TIME_BYTES } TimeUnit;

/* Both end with NULL. The first is by TimeUnit. */
extern const char *const time_unit_names[];
extern const char *const target_names[];

typedef struct {
    const char *target; /* One of target_names. */
    const char *command;
    const char *options; /* Those that the recorder was given, or NULL. */
    TimeUnit time_unit;
    int pid;
    bool counts_pages;
} Run;
