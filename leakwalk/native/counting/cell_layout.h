/* Where a block's cell is, and what it holds. Only cells.h and cells.c use this.
 *
 * The address space is cut into zones, and each zone has up to three planes of cells. A plane has a
 * cell for each granule of some size, and takes the blocks that fill at least that much, so no two
 * of them start in one granule. A large block has two cells, for the high bits of its sizes. */
#pragma once

#include "native/host/target.h"
#include "record/blocks/block.h"

enum { PLANE_USUAL, PLANE_TINY, PLANE_LARGE, PLANES };

enum {
    CELL_ALIGNMENT = 8,
    CELL_SITE_BITS = 24,
    CELL_LOW_BITS = 9,
    CELL_LOW_MASK = (1 << CELL_LOW_BITS) - 1,
    CELL_LARGE_BYTES = 1 << CELL_LOW_BITS,
    ZONE_BITS = 22,
    ZONE_BYTES = 1 << ZONE_BITS,
    ZONE_PART_BYTES = ZONE_BYTES / 32,
    ZONE_GROUP_BITS = sizeof(Addr) == 8 ? 13 : 10,
    ZONE_GROUPS = sizeof(Addr) == 8 ? 1 << 13 : 1,
};

typedef struct {
    uint32_t place; /* The site, and above it where in 512 bytes the block starts. 0 if empty. */
    uint32_t sizes; /* The low bits of the size and of the padding, and the stamp. */
} Cell;

typedef struct {
    void *planes[PLANES];
    /* A bit for each part that has had a block. The others are not read, since a page that is read
     * and then written takes two faults. */
    uint32_t used_parts[PLANES];
} Zone;

extern void *zone_groups[ZONE_GROUPS]; /* Each is an array of zones. */
extern size_t cells_header_bytes;

static inline unsigned granule_bits(unsigned plane)
{
    return plane == PLANE_LARGE  ? CELL_LOW_BITS
           : plane == PLANE_TINY ? 3
           : sizeof(Addr) == 8   ? 5
                                 : 4;
}

static inline unsigned plane_for(const Block *block)
{
    size_t span = block->size + block->padding;

    return span >= CELL_LARGE_BYTES                                   ? PLANE_LARGE
           : (span + cells_header_bytes) >> granule_bits(PLANE_USUAL) ? PLANE_USUAL
                                                                      : PLANE_TINY;
}

static inline size_t cell_index(unsigned plane, Addr address)
{
    return (address % ZONE_BYTES >> granule_bits(plane)) << (plane == PLANE_LARGE);
}

static inline uint32_t part_of(Addr address)
{
    return 1U << address % ZONE_BYTES / ZONE_PART_BYTES;
}

/* NULL past the addresses that we cover. */
static inline void **zone_group_of(Addr address)
{
    ULong group = (ULong)(address & ADDRESS_MASK) >> (ZONE_BITS + ZONE_GROUP_BITS);

    return LIKELY(group < ZONE_GROUPS) ? &zone_groups[group] : NULL;
}

static inline Zone *zone_of(Addr address)
{
    void **group = zone_group_of(address);
    Zone *zones = group ? __atomic_load_n(group, __ATOMIC_ACQUIRE) : NULL;

    return LIKELY(zones) ? &zones[(address >> ZONE_BITS) % (1 << ZONE_GROUP_BITS)] : NULL;
}

static inline bool part_is_used(const Zone *zone, unsigned plane, Addr address)
{
    return __atomic_load_n(&zone->used_parts[plane], __ATOMIC_ACQUIRE) & part_of(address);
}

static inline Cell *cell_at(const Zone *zone, unsigned plane, Addr address)
{
    return (Cell *)__atomic_load_n(&zone->planes[plane], __ATOMIC_RELAXED) +
           cell_index(plane, address);
}

static inline uint32_t offset_bits(Addr start)
{
    return (start & CELL_LOW_MASK) / CELL_ALIGNMENT;
}

/* The cell may be a neighbour's, which another thread is changing. */
static inline Cell *cell_starting(const Zone *zone, unsigned plane, Addr start)
{
    if (!part_is_used(zone, plane, start))
        return NULL;

    Cell *cell = cell_at(zone, plane, start);
    uint32_t place = __atomic_load_n(&cell->place, __ATOMIC_RELAXED);
    return place && place >> CELL_SITE_BITS == offset_bits(start) ? cell : NULL;
}

static inline void cell_fill(Cell *cell, unsigned plane, const Block *block, unsigned stamp)
{
    if (plane == PLANE_LARGE) {
        __atomic_store_n(&cell[1].place, block->size >> CELL_LOW_BITS, __ATOMIC_RELAXED);
        __atomic_store_n(&cell[1].sizes, block->padding >> CELL_LOW_BITS, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&cell->sizes,
                     (block->size & CELL_LOW_MASK) |
                         (block->padding & CELL_LOW_MASK) << CELL_LOW_BITS |
                         stamp << 2 * CELL_LOW_BITS,
                     __ATOMIC_RELAXED);
    __atomic_store_n(&cell->place, block->owner.site | offset_bits(block->start) << CELL_SITE_BITS,
                     __ATOMIC_RELAXED);
}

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
