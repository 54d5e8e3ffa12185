/* Why the process is bigger than its heap: all the program's memory, and none of Valgrind's. */
#pragma once

#include "core/base/output.h"

void memory_map_print(Output *out);
