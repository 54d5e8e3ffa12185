/* The memory of a copy of the process, as record/process/process.h and record/blocks/all_blocks.h
 * ask about it. */
#pragma once

#include "native/host/regions.h"

/* As they were when memory_survey was called, or NULL. */
extern Array *surveyed_regions;

/* Comes first. False if there is no /proc. */
bool memory_survey(void);

/* Comes before a scan. */
void memory_index_blocks(Arena *arena);

/* How many bytes of [start, end) are in RAM or in swap. 0 if that is not known. */
size_t memory_resident_in(Addr start, Addr end);
