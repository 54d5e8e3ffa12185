/* Why the process is bigger than its heap: all the program's memory, and none of Valgrind's. */
#pragma once

#include "core/base/array.h"
#include "core/base/output.h"

void memory_map_print(Output *out);

/* A usage: what is in RAM of the own mappings that the program has made as it ran. */
Array *memory_map_written(void);
