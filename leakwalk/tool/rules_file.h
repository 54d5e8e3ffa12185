/* --alloc-fns-file. docs/reference.md gives the format. */
#pragma once

#include "base/valgrind_api.h"

/* Adds the file's rules, or refuses `argument` with the line and the reason. */
void rules_file_read(const HChar *argument, const HChar *path);
