/* The blocks in the caches of jemalloc's threads, which their slabs have as used. */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Marks them, and the caches' own blocks. The blocks must be sorted. 5.3 has a layout of its own.
 */
void jemalloc_mark_cached(Heaps *heaps, bool is_5_3);
