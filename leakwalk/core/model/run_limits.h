/* What the way of recording keeps a profile from saying. */
#pragma once

#include "core/base/output.h"
#include "core/model/run.h"

/* A line for each limit, after `prefix`. Nothing for a run under Valgrind. */
void run_print_limits(Output *out, const Run *run, const char *prefix);
