/* The patterns that name a run's files. */
#pragma once

#include "core/base/types.h"

/* An output's name can hold %p for the process, %n for a count, %q{VARIABLE} and %%. */
typedef const char *(*VariableFinder)(const char *name);

/* NULL, or what is wrong with it. */
const char *file_name_problem(const char *pattern, VariableFinder find);

/* The first fills in all but the process, which the second does. Both give interned text. */
const char *file_name_fill(const char *pattern, VariableFinder find);
const char *file_name_for_process(const char *filled, int process);
