/* --write-on: a signal that writes the profile, and that the program never sees. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Call whenever a thread starts to run. */
void write_signal_tick(void);
void write_signal_after_syscall(ThreadId thread, UInt number, const UWord *arguments,
                                SysRes result);
