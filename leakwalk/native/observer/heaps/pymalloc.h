/* Reads the pools of CPython's pymalloc, and finds which blocks of any allocator hold its objects.
 */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Comes after the other allocators, and leaves the blocks sorted. */
void pymalloc_read(Heaps *heaps);

/* Of any allocator's live blocks. */
void pymalloc_mark_objects(Heaps *heaps);
