/* The records of the program's blocks, in cells at places that follow from their addresses.
 *
 * It needs no lock, since the allocator gives an address to one thread at a time. Each operation
 * is O(1). The cells take a quarter of the memory that glibc's small blocks lie in, and a 32nd
 * of that for blocks of 512 bytes or more. */
#pragma once

#include "native/library/counting/cell_places.h"

/* `header_bytes` are what the allocator is known to keep between any two blocks. `are_few` if only
 * a sample of the blocks will be added. */
void cells_init(size_t header_bytes, bool are_few);

/* A block's `foreign_number` is stored as its stamp, which means what the caller likes. It must
 * start at a multiple of 8. False if there is no memory. */
bool cells_add(const Block *block);

/* The usual case of the above: a small block, whose cell has memory already. It does nothing, and
 * gives false, in any other case, and if a block is recorded there. */
static inline bool cells_add_if_ready(const Block *block, unsigned stamp)
{
    Addr start = block->start;
    const Zone *zone = zone_of(start);

    if (UNLIKELY(!zone || start % CELL_ALIGNMENT || plane_for(block) != PLANE_USUAL ||
                 !part_is_used(zone, PLANE_USUAL, start)))
        return false;

    Cell *cell = cell_at(zone, PLANE_USUAL, start);
    if (UNLIKELY(__atomic_load_n(&cell->place, __ATOMIC_RELAXED) ||
                 cell_starting(zone, PLANE_TINY, start) || cell_starting(zone, PLANE_LARGE, start)))
        return false;
    cell_fill(cell, PLANE_USUAL, block, stamp);
    return true;
}

/* False if no block starts there. */
static inline __attribute__((always_inline)) bool cells_take(Addr start, Block *block)
{
    const Zone *zone = zone_of(start);

    if (UNLIKELY(!zone || start % CELL_ALIGNMENT))
        return false;
#pragma GCC unroll 4
    for (unsigned plane = 0; plane < PLANES; plane++) {
        Cell *cell = cell_starting(zone, plane, start);

        if (LIKELY(cell)) {
            *block = block_in(cell, plane, start);
            /* gcc takes an order that is not a constant for the strongest, which is slow. */
            if (plane == PLANE_SPARSE)
                __atomic_store_n(&cell->place, 0, __ATOMIC_RELEASE);
            else
                __atomic_store_n(&cell->place, 0, __ATOMIC_RELAXED);
            return true;
        }
    }
    return false;
}

/* Has the processor fetch a block's likely cell, while the caller does something else. */
static inline void cells_expect(Addr start)
{
    const Zone *zone = zone_of(start);

    if (LIKELY(zone && part_is_used(zone, PLANE_USUAL, start)))
        __builtin_prefetch(cell_at(zone, PLANE_USUAL, start), 1);
}

/* In no order. No thread may change a cell meanwhile. */
void cells_each(BlockVisitor visit, void *data);

/* Empties them all, and gives their memory back. */
void cells_clear(void);

/* Keeps the address of the latest zone there from now on. */
void cells_publish(ULong *latest);
