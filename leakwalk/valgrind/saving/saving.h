/* When the profile is written, and under what names. */
#pragma once

#include "base/text.h"

/* Refuses a name that cannot be written, before the run and not after it. */
void saving_init(void);
void saving_forked(void);

/* A file that someone else writes, at a time of their own. It is named and checked like the others.
 */
typedef struct SavedFile SavedFile;
const SavedFile *saving_declare(const HChar *option, const HChar *pattern);
const HChar *saving_path(const SavedFile *file);

/* `error` is NULL if an execution tree was written. */
void saving_report(const HChar *path, const HChar *error, Printer print);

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

/* For the user's requests. Each gives NULL, or what went wrong. */
const HChar *saving_write_timeline(const HChar *path);
const HChar *saving_write_present(const HChar *path, Bool detailed);
const HChar *saving_write_xtree(const HChar *path);
