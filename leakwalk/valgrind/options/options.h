/* The tool's command line. */
#pragma once

#include "core/options/options.h"
#include "valgrind/platform/valgrind_api.h"

void options_register(void);

/* After the last option: refuses those that conflict, and hands our folder on to children. */
void options_finish(void);

/* Copies the options that are Valgrind's. It does not tell a tool when a client request or vgdb
 * changes them, so call this when the program resumes, before a monitor command, and at the end. */
void options_follow_valgrind(void);

/* Of one of Valgrind's own options, such as "error-exitcode". NULL if it was not given. */
const HChar *options_last_value(const HChar *name);
