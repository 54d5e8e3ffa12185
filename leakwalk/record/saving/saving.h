/* When the profile is written, and under what names. It reads `options` and `recording`, and never
 * asks which process it runs in. recorder.h is what it needs of a recorder. */
#pragma once

#include "core/base/output.h"

typedef struct {
    const char *option, *pattern;
    /* Gives NULL, or what went wrong. Without it, the file is only named and checked here. */
    const char *(*write)(const char *path);
    const char *readers; /* What opens it; NULL for an execution tree. */
    bool ends_itself;    /* Its last write is not saving_write_final's. */

    const char *path;      /* Its pattern, expanded. */
    const char *held_path; /* A recorder sets it to keep a name until the next fork. */
    bool has_failed;       /* The last time that it was written. */
} SavedFile;

/* Both refuse a name that cannot be written, before the run and not after it, but not in a traced
 * child. The second adds massif's file. */
const SavedFile *saving_add(SavedFile file);
void saving_init(void);

/* In the order of their adding, and NULL after the last. */
SavedFile *saving_file(unsigned index);

/* For the child, once recording.run.pid is its own. */
void saving_forked(void);

/* The first is the file's name for this process. The second is where it can be written. Either
 * may first copy an ancestor's file, as inheritance.h says. */
const char *saving_own_name(const SavedFile *file);
const char *saving_path(const SavedFile *file);

/* To that name, from now on. */
void saving_add_suffix(const SavedFile *file, const char *suffix);

/* For a file that has been written to its saving_path. `error` is NULL if that worked. */
void saving_report(const SavedFile *file, const char *error, Output *out);

/* Whether the last write of any file failed. */
bool saving_has_failed(void);

/* The size of heap at which saving_note_growth is next due. */
ULong saving_next_size(void);
void saving_note_growth(void);

/* Call often, with the clock up to date. It writes when --write-every is due, if any ledger has
 * changed or the last write failed. */
void saving_tick(void);

/* NAME.1, NAME.2 and so on. */
void saving_write_numbered(void);

/* For an exec that may succeed. It warns if the first process is about to go unrecorded. */
void saving_before_exec(void);

/* Nothing is written after this but on request. */
void saving_write_final(void);
