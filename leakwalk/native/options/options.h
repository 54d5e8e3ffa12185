/* The options of --native. The launcher checks them, and hands them to the library as one string,
 * in which each ends with OPTION_END. Options that belong to one module are stored there. */
#pragma once

#include "core/base/output.h"
#include "core/model/run.h"

#define OPTIONS_VARIABLE "LEAKWALK_NATIVE_OPTIONS"
#define OPTION_END "\x1f"

typedef enum { LEAK_CHECK_NO, LEAK_CHECK_SUMMARY, LEAK_CHECK_FULL } LeakCheckMode;

typedef struct {
    const char *as_typed; /* For the files' headings. */
    unsigned is_quiet, traces_children, reads_lines;
    unsigned heap_admin, detailed_frequency, most_snapshots, most_contexts;
    unsigned time_unit;
    ULong sample_bytes;
    /* Absolute, with all but %p filled in. Only the first is never NULL. */
    const char *massif_file, *profile_file, *log_file;
    unsigned write_every_ms;
    ULong write_at_bytes;
    int write_on_signal;
    unsigned leak_check, shown_leak_kinds, error_leak_kinds, heuristics, leak_resolution;
    unsigned leak_frames, why_sites, error_status;
    Addr pointer_mask;
    unsigned attached_process; /* From --pid. */
    /* The launcher adds these. */
    unsigned first_process;
    const char *started_in, *report_program;
} Options;

extern Options options;

/* Refuses a bad option, and one that needs Valgrind. */
void options_read(const char *all);

void options_print_help(Output *out);

/* Relative paths count from where the user started leakwalk. Interned. */
const char *options_absolute_path(const char *path);

/* An output's name for one process. With no %p, any but the first adds its number. */
const char *options_file_of(const char *file, int process);

static inline bool options_want_walks(void)
{
    return options.leak_check != LEAK_CHECK_NO || options.why_sites;
}
