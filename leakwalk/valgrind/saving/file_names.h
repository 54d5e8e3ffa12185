/* The names of output files. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Expands %p, %n, %q{VAR} and %%, and makes the path absolute. Each use of %n counts one on.
 * Gives NULL, and the reason, where Valgrind's own expansion would end the process. */
const HChar *file_name_expand(const HChar *pattern, const HChar **problem);
