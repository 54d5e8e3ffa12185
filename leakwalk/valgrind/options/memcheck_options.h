/* What lets a command line or a .valgrindrc that was written for memcheck serve as it is. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Before the core reads the options: makes ours each --memcheck: option that bears on leaks. It
 * keeps its place, and so its precedence. */
void memcheck_options_adopt(void);

/* Whether this is one of memcheck's options that do nothing here. */
Bool memcheck_option_is_idle(const HChar *argument);

/* One note for all those that were given, if any was. */
void memcheck_options_note_idle(void);
