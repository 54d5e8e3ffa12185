/* The run that a profile is of. */
#pragma once

#include "core/base/types.h"

typedef enum { TIME_INSTRUCTIONS, TIME_MILLISECONDS, TIME_BYTES } TimeUnit;

/* Both end with NULL. The first is by TimeUnit. */
extern const char *const time_unit_names[];
extern const char *const target_names[];

/* When a block was born. A run starts in epoch 0, and each mark or profile file begins the next. */
typedef uint32_t Epoch;

typedef struct {
    const char *target; /* One of target_names. */
    const char *command;
    const char *options; /* Those that the recorder was given, or NULL. */
    TimeUnit time_unit;
    int pid;
    ULong start; /* With the pid, it tells this run from any other. 0 if not known. */
    bool counts_pages;
    bool is_native;                /* And so its stacks are inferred. */
    bool is_attached;              /* To a process that had blocks already. */
    ULong sample_bytes;            /* As --sample, or 0. */
    unsigned tracked;              /* A bit for each of TRACK_NAMES. */
    struct Inspection *inspection; /* NULL unless nothing was recorded. */
} Run;
