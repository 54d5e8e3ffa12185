/* Reads files that the program names or writes, by its present root. */
#pragma once

#include "valgrind/platform/descriptors.h"

/* A descriptor that the caller soon closes. Negative unless it is a regular file. */
int program_file_open(const HChar *path);
