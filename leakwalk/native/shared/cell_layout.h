/* A cell is the library's record of a block, in the process's own memory.
 *
 * The address space is cut into zones, and each zone has several planes of cells. A plane has a
 * cell for each granule of some size, and takes the blocks that fill at least that much, so no two
 * of them start in one granule. A large block has two cells, for the high bits of its sizes.
 *
 * With --sample a small block takes a cell of the sparse plane if that is free, so that most zones
 * need no address space for the fine planes. */
#pragma once

#include "record/blocks/block.h"

enum { PLANE_USUAL, PLANE_TINY, PLANE_LARGE, PLANE_SPARSE, PLANES };

enum {
    CELL_ALIGNMENT = 8,
    CELL_SITE_BITS = 24,
    CELL_STAMP_BITS = 14,
    CELL_LAST_STAMP = (1 << CELL_STAMP_BITS) - 1,
    CELL_LOW_BITS = 9,
    CELL_LOW_MASK = (1 << CELL_LOW_BITS) - 1,
    CELL_LARGE_BYTES = 1 << CELL_LOW_BITS,
    ZONE_BITS = 22,
    ZONE_BYTES = 1 << ZONE_BITS,
    ZONE_PARTS = 32,
    ZONE_PART_BYTES = ZONE_BYTES / ZONE_PARTS,
};

typedef struct {
    uint32_t place; /* The site, and above it where in 512 bytes the block starts. 0 if empty. */
    uint32_t sizes; /* The low bits of the size and of the padding, and the stamp. */
} Cell;

typedef struct {
    ULong planes[PLANES]; /* Addresses of arrays of cells, or 0. */
    /* A bit for each part that has had a block. The others are not read, since a page that is read
     * and then written takes two faults. */
    uint32_t used_parts[PLANES];
    uint32_t number; /* Of its place in the address space. */
    ULong earlier;   /* The zone that came into use before it, or 0. */
} Zone;

static inline unsigned granule_bits(unsigned plane, unsigned word_bytes)
{
    return plane >= PLANE_LARGE ? CELL_LOW_BITS : plane == PLANE_TINY ? 3 : word_bytes == 8 ? 5 : 4;
}

/* How many cells a plane has for so many bytes of its zone. */
static inline size_t cells_for(size_t bytes, unsigned plane, unsigned word_bytes)
{
    return (bytes >> granule_bits(plane, word_bytes)) << (plane == PLANE_LARGE);
}

/* `nearby` is any address in its granule. The stamp is given as `foreign_number`. */
static inline Block block_in(const Cell *cell, unsigned plane, Addr nearby)
{
    uint32_t place = __atomic_load_n(&cell->place, __ATOMIC_RELAXED);
    uint32_t sizes = __atomic_load_n(&cell->sizes, __ATOMIC_RELAXED);
    Block block = {
        ROUND_DOWN(nearby, CELL_LARGE_BYTES) + (place >> CELL_SITE_BITS) * CELL_ALIGNMENT,
        sizes & CELL_LOW_MASK, sizes >> CELL_LOW_BITS & CELL_LOW_MASK,
        .owner.site = place % (1 << CELL_SITE_BITS), .foreign_number = sizes >> 2 * CELL_LOW_BITS};

    if (plane == PLANE_LARGE) {
        block.size |= (size_t)__atomic_load_n(&cell[1].place, __ATOMIC_RELAXED) << CELL_LOW_BITS;
        block.padding |= __atomic_load_n(&cell[1].sizes, __ATOMIC_RELAXED) << CELL_LOW_BITS;
    }
    return block;
}

/* Visits the blocks in the cells of one plane for one part of a zone, lowest first. */
static inline void each_in_part(const Cell *cells, unsigned plane, unsigned word_bytes, Addr start,
                                BlockVisitor visit, void *data)
{
    for (Addr at = 0; at < ZONE_PART_BYTES; at += 1 << granule_bits(plane, word_bytes)) {
        const Cell *cell = &cells[cells_for(at, plane, word_bytes)];

        if (cell->place) {
            Block block = block_in(cell, plane, start + at);

            visit(&block, data);
        }
    }
}
