/* The tool as a host of record/generated/perf_map.h. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void generated_code_init(void);

/* A runtime writes its map itself, so the map is read after each call that may have written it. */
void generated_code_after_syscall(UInt number);
