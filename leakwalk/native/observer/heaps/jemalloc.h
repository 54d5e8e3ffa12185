/* Reads the heaps of jemalloc 5. Its layout varies with its version and with how it was configured,
 * so each is tried, and the one is taken by which all slabs check out. */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Adds the blocks, marks those that are cached, and leaves them sorted. */
void jemalloc_read(Heaps *heaps);

/* For a word in a SPAN_OF_HOLDERS: whether it has the address of an extent, and so holds no block.
 * The extent's own record has that at a fixed place, and its block may start inside a page. */
static inline bool jemalloc_is_extents_address(Addr address, Addr word)
{
    return address % 64 == 8 || word % SMALLEST_PAGE == 0;
}
