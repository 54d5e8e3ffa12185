/* Finds a block's cell from its address. Only cells.h and cells.c use this. */
#pragma once

#include "native/shared/cell_layout.h"
#include "native/shared/target.h"

enum {
    ZONE_GROUP_BITS = sizeof(Addr) == 8 ? 13 : 10,
    ZONE_GROUPS = sizeof(Addr) == 8 ? 1 << 13 : 1,
};

extern Zone *zone_groups[ZONE_GROUPS]; /* Each is an array of zones. */
extern size_t cells_header_bytes;

static inline unsigned plane_for(const Block *block)
{
    size_t span = block->size + block->padding;

    return span >= CELL_LARGE_BYTES                                                 ? PLANE_LARGE
           : (span + cells_header_bytes) >> granule_bits(PLANE_USUAL, sizeof(Addr)) ? PLANE_USUAL
                                                                                    : PLANE_TINY;
}

static inline uint32_t part_of(Addr address)
{
    return 1U << address % ZONE_BYTES / ZONE_PART_BYTES;
}

/* NULL past the addresses that we cover. */
static inline Zone **zone_group_of(Addr address)
{
    ULong group = (ULong)(address & ADDRESS_MASK) >> (ZONE_BITS + ZONE_GROUP_BITS);

    return LIKELY(group < ZONE_GROUPS) ? &zone_groups[group] : NULL;
}

static inline Zone *zone_of(Addr address)
{
    Zone **group = zone_group_of(address);
    Zone *zones = group ? __atomic_load_n(group, __ATOMIC_ACQUIRE) : NULL;

    return LIKELY(zones) ? &zones[(address >> ZONE_BITS) % (1 << ZONE_GROUP_BITS)] : NULL;
}

static inline bool part_is_used(const Zone *zone, unsigned plane, Addr address)
{
    return __atomic_load_n(&zone->used_parts[plane], __ATOMIC_ACQUIRE) & part_of(address);
}

/* In a part that is used. */
static inline Cell *cell_at(const Zone *zone, unsigned plane, Addr address)
{
    return (Cell *)(Addr)zone->planes[plane] + cells_for(address % ZONE_BYTES, plane, sizeof(Addr));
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
    __atomic_signal_fence(__ATOMIC_RELEASE);
    __atomic_store_n(&cell->place, block->owner.site | offset_bits(block->start) << CELL_SITE_BITS,
                     __ATOMIC_RELAXED);
}
