/* Free memory that the program's own allocator cannot give back, because live blocks are in the
 * way. Each gap between two blocks is charged to the upper one. The caller holds the recorder's
 * lock. */
#pragma once

#include "record/observed/process.h"

typedef struct {
    /* It gives memory back only from the top of a heap, as glibc's does. Any other is taken to give
     * back each page that has no block in it. */
    bool shrinks_from_top;

    /* How many bytes of [start, end) are in RAM, or 0 unless all of it is the allocator's. */
    size_t (*resident_in)(Addr start, Addr end);
} AllocatorMemory;

/* A usage: the bytes that are pinned, and the blocks that pin them. O(blocks). */
Array *pinned_usage(AllocatorMemory memory, Process *process);

/* The same as a Table of Share with no contexts, by the numbers that the blocks have for sites. */
Table pinned_by_site(AllocatorMemory memory, Process *process);
