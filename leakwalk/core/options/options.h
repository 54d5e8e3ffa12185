/* What the user has asked for, as command_line.h has read it. Options that belong to one module of
 * core/ are stored in that module. */
#pragma once

#include "core/answers/loss_stacks.h"
#include "core/model/run.h"

typedef enum { LEAK_CHECK_NO, LEAK_CHECK_SUMMARY, LEAK_CHECK_FULL } LeakCheckMode;

typedef struct {
    bool heap, stacks, pages_as_heap;
    bool follows_scripts;
    int heap_admin;
    TimeUnit time_unit;
    int detailed_frequency, most_snapshots, most_contexts;
    const char *massif_file, *profile_file; /* Every file's name is the pattern as it was typed. */
    unsigned write_every_ms;
    ULong write_at_bytes;
    int write_on_signal;

    LeakCheckMode leak_check;
    unsigned shown_leak_kinds, error_leak_kinds, heuristics;
    LeakResolution leak_resolution;
    bool xtree_leak;
    const char *xtree_leak_file, *retention_file;
    int why_sites;
    bool why_at_peak;
    ULong why_at_bytes;
    Addr pointer_mask;

    /* The tool copies these from Valgrind's own, and again whenever those change. */
    bool is_quiet, traces_children, has_suppressions;
    unsigned leak_frames;
    int error_status;

    const char *as_typed; /* For the files' headings. NULL if the tool was given none. */

    /* Only the native recorder has these. A process is 0 if its option was not given. */
    ULong sample_bytes;
    int attached_process, asked_process, watched_process;
    unsigned generates_suppressions;
    const char *log_file, *report_program;
    bool reads_lines, reads_lines_only_for_leaks;
    bool inspects, pauses_long;
    const char *core_file, *sysroot, *debug_folder;
    int shown_contents;

    /* Only the tool has these. It sets the last three itself, before the options are settled. */
    unsigned tracked; /* A bit for each of TRACK_NAMES. */
    unsigned capture; /* 0 for the shadow stack. */
    bool verifies_stacks;
    bool writes_xml, watches_functions, watches_references;

    const char *dropped_callers;
    int failing_allocation, failing_write; /* Counted from 1, or 0 for none. */
    const char *started_in; /* The first process's folder, if this is a traced child. */
} Options;

extern Options options;

/* The programs that take options. */
enum { FOR_TOOL = 1, FOR_NATIVE = 2, FOR_REPORT = 4 };

/* The one whose options are being read. */
typedef struct {
    unsigned program;
    const char *target; /* One of target_names. NULL for the report, which takes each file's. */
    Addr address_mask;  /* The bits of a pointer that the processor does not ignore. */
    const char *folder; /* Where it was started. With NULL, relative paths stay so. */
    /* Takes the options whose rows name no place for the value. The native recorder has none. */
    void (*take_own)(const char *name, const char *argument, const char *value);
} OptionHost;

extern OptionHost option_host;

/* Relative paths count from where the user started leakwalk. Interned. */
const char *options_absolute_path(const char *path);

static inline bool options_want_walks(void)
{
    return options.leak_check != LEAK_CHECK_NO || options.why_sites;
}
