/* Which of the program's pages are in RAM. Valgrind's own are in the same process, so the kernel's
 * totals cannot say. */
#pragma once

#include "core/model/snapshot.h"

/* These two are for the recording's MemoryProbes. */
Resident residence_read(ULong *rest);
Array *residence_find_pinned(void);

/* A watched allocator has moved the break, as glibc's does. */
void residence_note_break(void);
