/* Finds the roots in a copy of the process: all writable memory but the recorder's, the
 * allocator's and the dead parts of stacks. */
#pragma once

#include "record/process/process.h"

typedef struct {
    AddressRange object; /* Its code and its data. */
    bool is_glibc;
    Addr first_break;
} Allocator;

extern Allocator program_allocator;

/* Marks the allocator's heaps as its own, after memory_survey. Not if it has blocks that we do not
 * know, since those are among the roots. */
void areas_claim_heaps(void);
