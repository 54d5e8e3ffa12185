/* What the user has asked for. Options that belong to one module are stored in that module. */
#pragma once

#include "core/answers/loss_stacks.h"
#include "core/model/run.h"

typedef enum { LEAK_CHECK_NO, LEAK_CHECK_SUMMARY, LEAK_CHECK_FULL } LeakCheckMode;

typedef struct {
    bool heap, stacks, pages_as_heap;
    int heap_admin;
    TimeUnit time_unit;
    int detailed_frequency, most_snapshots, most_contexts;
    const char *massif_file, *profile_file;
    unsigned write_every_ms;
    ULong write_at_bytes;
    int write_on_signal;

    LeakCheckMode leak_check;
    unsigned shown_leak_kinds, error_leak_kinds, heuristics;
    LeakResolution leak_resolution;
    bool xtree_leak;
    const char *xtree_leak_file, *retention_file;
    int why_sites;
    ULong why_at_bytes;
    bool why_at_peak;
    Addr pointer_mask;

    /* The tool copies these from Valgrind's own, and again whenever those change. */
    bool is_quiet, traces_children;
    unsigned leak_frames;

    const char *dropped_callers;
    int failing_allocation, failing_write; /* Counted from 1, or 0 for none. */
    const char *started_in; /* The first process's folder, if this is a traced child. */
} Options;

extern Options options;

/* Relative paths count from where the user started leakwalk. Interned. */
const char *options_absolute_path(const char *path);
