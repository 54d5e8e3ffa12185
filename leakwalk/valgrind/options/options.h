/* The command line. Options that belong to one module are stored in that module. */
#pragma once

#include "core/answers/loss_stacks.h"
#include "core/base/option_values.h"
#include "core/model/run.h"
#include "valgrind/platform/valgrind_api.h"

typedef enum { LEAK_CHECK_NO, LEAK_CHECK_SUMMARY, LEAK_CHECK_FULL } LeakCheckMode;

typedef struct {
    Bool heap, stacks, pages_as_heap;
    Int heap_admin;
    TimeUnit time_unit;
    Int detailed_frequency, most_snapshots, most_contexts;
    const HChar *massif_file, *profile_file;
    UInt write_every_ms;
    ULong write_at_bytes;
    Int write_on_signal;
    LeakCheckMode leak_check;
    UInt shown_leak_kinds, error_leak_kinds, heuristics;
    LeakResolution leak_resolution;
    Bool xtree_leak;
    const HChar *xtree_leak_file, *retention_file;
    Int why_sites;
    ULong why_at_bytes;
    Bool why_at_peak;
    Addr pointer_mask;
    const HChar *dropped_callers;
    Int failing_allocation, failing_write; /* Counted from 1, or 0 for none. */
    const HChar *started_in; /* The first process's folder, if this is a traced child. */
} Options;

extern Options options;

void options_register(void);

/* After the last option: refuses those that conflict, and hands our folder on to children. */
void options_finish(void);

/* Relative paths count from where the user started Valgrind. Interned. */
const HChar *options_absolute_path(const HChar *path);
