/* The names of output files. */
#pragma once

#include "core/base/types.h"

/* Expands %p, %n, %q{VAR} and %%, and makes the path absolute. %p is recording.run.pid, and each
 * use of %n counts one on, from 1 in each process. Gives NULL, and the reason, for a bad one. */
const char *file_name_expand(const char *pattern, const char **problem);

/* Whether it has %p. */
bool file_name_has_process(const char *pattern);

/* The pattern that expands to this very path. Interned. */
const char *file_name_quote(const char *path);

/* A path as one word of a command that is typed where leakwalk was started. Interned and escaped.
 */
const char *file_name_for_shell(const char *path);
