/* Monitor commands: the common questions, and the three that only the tool can answer. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void monitor_run(const HChar *line);
