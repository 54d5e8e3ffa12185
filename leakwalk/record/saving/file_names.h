/* The names of output files. */
#pragma once

/* Expands %p, %n, %q{VAR} and %%, and makes the path absolute. Each use of %n counts one on.
 * Gives NULL, and the reason, where Valgrind's own expansion would end the process. */
const char *file_name_expand(const char *pattern, const char **problem);
