/* The tool's command line. */
#pragma once

#include "core/options/options.h"
#include "valgrind/platform/valgrind_api.h"

void options_register(void);

/* After the last option: refuses those that conflict, and hands our folder on to children. */
void options_finish(void);
