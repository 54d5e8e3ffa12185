/* Keeps a process that inherits the plain names, those with no %p, from overwriting what its
 * ancestors wrote under them. lineage.h says who inherits. Only one process has the names at a
 * time, so nothing here needs a lock. */
#pragma once

#include "core/base/types.h"

enum { MOST_SAVED_FILES = 5 };

/* What has been written under the plain names in this run. */
typedef struct {
    int writers[MOST_SAVED_FILES]; /* By file: the process whose profile is in NAME, or 0. */
    unsigned numbered;             /* The highest N of any NAME.N. */
    bool has_suffixed;             /* Whether saving_add_suffix has given a name. */
} Inheritance;

/* Before the first fork, a recorder must move it to memory that all the run's processes share. */
extern volatile Inheritance *inheritance;

/* Call it before each use of a file's plain name. If an ancestor has written that, it is copied to
 * NAME.PID, with the ancestor's number. False if that failed, and then the name must not be used.
 * The log is told either way. */
bool inheritance_claim(unsigned file, const char *path);
