/* Follows the program as it maps and unmaps memory. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void address_space_register(void);

/* Valgrind's events do not tell a new mapping from the growth of an old one. */
void address_space_before_syscall(UInt number);

/* After a madvise, for which Valgrind has no event. */
void address_space_note_advice(Addr start, SizeT length, Int advice);
