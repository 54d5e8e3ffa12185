/* Reads every allocator that leakwalk knows. */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Fills in all that follows `leaves_pools`. The blocks are the live ones, in order. */
void allocators_read(Heaps *heaps);

/* Those that were found, in words. Interned. */
const char *allocators_names(const Heaps *heaps);
