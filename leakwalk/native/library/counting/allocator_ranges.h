/* The memory that the program's allocator has mapped, which is no root. The observer reads the list
 * from the process. Any thread may call these. */
#pragma once

#include "core/base/types.h"

/* O(ranges). */
void allocator_ranges_set(Addr start, size_t bytes, bool is_allocators);

/* For a new session. No other thread is in the library meanwhile. */
void allocator_ranges_publish(ULong *address);

/* In the child of a fork. */
void allocator_ranges_forked(void);
