/* The files of /proc and /sys in which the kernel describes the process. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* A very long line is cut short. False if the file cannot be read, as in a chroot. */
typedef void (*LineVisitor)(const HChar *line, void *data);
Bool kernel_each_line(const HChar *path, LineVisitor visit, void *data);

/* The number that follows `key` at the start of a line. False if there is none. */
Bool kernel_number(const HChar *path, const HChar *key, ULong *number);
