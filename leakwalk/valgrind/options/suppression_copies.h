/* Valgrind's reader of suppressions is stricter than ours, and takes a stray space or a comment for
 * part of a name. So when it opens a user's file, it gets a cleaned copy. The name and the line
 * numbers that it reports stay those of the original. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Whether this very string is Valgrind's name for a file that --suppressions gave it. */
Bool suppression_copy_is_wanted(const HChar *path);

/* A descriptor to read the copy from. Refuses the option if the file is bad. */
SysRes suppression_copy_open(const HChar *path);
