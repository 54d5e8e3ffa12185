/* The records of the program's blocks, in cells at places that follow from their addresses.
 *
 * It needs no lock, since the allocator gives an address to one thread at a time. Each operation
 * is O(1). The cells take a quarter of the memory that glibc's small blocks lie in, and a 32nd
 * of that for blocks of 512 bytes or more. */
#pragma once

#include "record/blocks/block.h"

enum { CELL_SITE_BITS = 24, CELL_STAMP_BITS = 14, CELL_LAST_STAMP = (1 << CELL_STAMP_BITS) - 1 };

/* `header_bytes` are what the allocator is known to keep between any two blocks. */
void cells_init(size_t header_bytes);

/* A block's `foreign_number` is stored as its stamp, which means what the caller likes. It must
 * start at a multiple of 8. False if there is no memory. */
bool cells_add(const Block *block);

/* False if no block starts there. */
bool cells_take(Addr start, Block *block);

/* Has the processor fetch a block's likely cell, while the caller does something else. */
void cells_expect(Addr start);

/* No thread may change a cell during these. The first goes in order of address. */
void cells_each(BlockVisitor visit, void *data);
void cells_clear(void);

/* The block of under CELL_LARGE_BYTES, with its padding, that holds an address. */
enum { CELL_LARGE_BYTES = 512 };
bool cells_find_small(Addr address, Block *block);
