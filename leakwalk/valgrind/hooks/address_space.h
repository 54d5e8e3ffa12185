/* Follows the program as it maps and unmaps memory. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void address_space_register(void);

/* Before a thread's first instruction. Only the main thread's stack needs it. */
void address_space_map_whole_stack(ThreadId thread);

/* Valgrind's events do not tell a new mapping from the growth of an old one. */
void address_space_before_syscall(UInt number);

/* After a madvise, for which Valgrind has no event. */
void address_space_note_advice(Addr start, SizeT length, Int advice);
