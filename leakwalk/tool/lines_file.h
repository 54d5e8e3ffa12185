/* Files that users type, with one entry to a line: --alloc-fns-file and --heap-fns-file. */
#pragma once

#include "base/valgrind_api.h"

/* Takes a line that is not empty, trimmed and without its comment. Gives NULL, or what is wrong. */
typedef const HChar *(*LineTaker)(HChar *line);

/* Refuses `argument`, with the line and the reason, if anything is wrong. */
void lines_file_read(const HChar *argument, const HChar *path, LineTaker take);

/* The lines of the two files. */
const HChar *take_rule_line(HChar *line);
const HChar *take_heap_function_line(HChar *line);
