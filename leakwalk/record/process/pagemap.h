/* Reads the kernel's table of a process's pages, /proc/PID/pagemap. */
#pragma once

#include "core/base/types.h"

enum { PAGE_IS_OF_FILE = 1, PAGE_IS_SWAPPED = 2, PAGE_IS_PRESENT = 4 }; /* Or shared, the first. */
enum { PAGEMAP_MOST_PAGES = 512 };

/* Gives each page those flags. False if the descriptor is negative, or the table cannot be read. */
bool pagemap_read(int descriptor, ULong start, uint8_t *flags, unsigned pages);

/* For a private page: whether it exists, and is no longer as its file has it. */
static inline bool page_was_written(uint8_t flags)
{
    return flags && !(flags & PAGE_IS_OF_FILE);
}
