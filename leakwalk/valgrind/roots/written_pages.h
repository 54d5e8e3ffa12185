/* Asks the kernel which pages exist, for process_each_written_run. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* After each scan, however that ends, and before its arena is cleared. */
void written_pages_forget(void);

/* Of an entry of pagemap. */
#define IS_PRESENT (1ULL << 63)
#define IS_SWAPPED (1ULL << 62)
#define IS_OF_FILE (1ULL << 61)

/* The kernel's table of the process's pages. Negative if it cannot be used. */
Int open_pagemap(void);
Bool read_entries(Int pagemap, Addr start, ULong *entries, UInt count);
