/* When the profile is written, and under what names. */
#pragma once

#include "core/base/output.h"

typedef struct {
    const char *option, *pattern;
    /* Gives NULL, or what went wrong. Without it, the file is only named and checked here. */
    const char *(*write)(const char *path);
    const char *readers; /* What opens it; NULL for an execution tree. */
    bool ends_itself;    /* Its last write is not saving_write_final's. */

    const char *path;
    const char *held_path; /* Where this process must write, having lost the folder. */
    bool is_lost;          /* It cannot be written, and the user has been told. */
} SavedFile;

/* Both refuse a name that cannot be written, before the run and not after it. */
const SavedFile *saving_add(SavedFile file);
void saving_init(void);

void saving_forked(void);

/* Around a system call after which the program may be unable to reach its files. `user` is who it
 * is to become, or NO_USER. */
void saving_before_confinement(unsigned user);
void saving_after_confinement(unsigned user);

/* Warns, once, of each file that can no longer be written. */
void saving_check(void);

const char *saving_path(const SavedFile *file);

/* For a file that has been written to its saving_path. `error` is NULL if that worked. */
void saving_report(const SavedFile *file, const char *error, Output *out);

/* The size of heap at which saving_note_growth is next due. */
ULong saving_next_size(void);
void saving_note_growth(void);

/* Call often. It writes when --write-every is due. */
void saving_tick(void);

/* NAME.1, NAME.2 and so on. */
void saving_write_numbered(void);

/* A successful exec never comes back to the tool. */
void saving_before_exec(void);
/* Nothing is written after this but on request. */
void saving_write_final(void);
