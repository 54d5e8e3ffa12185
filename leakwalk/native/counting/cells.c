#include "native/counting/cells.h"

#include "native/host/own_memory.h"

void *zone_groups[ZONE_GROUPS];
size_t cells_header_bytes;
static bool blocks_are_few;

void cells_init(size_t header_bytes, bool are_few)
{
    blocks_are_few = are_few;
    cells_header_bytes = header_bytes;
}

static size_t plane_bytes(unsigned plane)
{
    return (ZONE_BYTES >> granule_bits(plane) << (plane == PLANE_LARGE)) * sizeof(Cell);
}

/* Of two threads that map it at once, one gives its memory back. */
static void *map_into(void **slot, size_t bytes)
{
    void *made = own_map(bytes);
    void *other = NULL;

    if (!made ||
        __atomic_compare_exchange_n(slot, &other, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return made;
    own_unmap(made, bytes);
    return other;
}

static inline bool has_memory(void **slot, size_t bytes)
{
    return LIKELY(__atomic_load_n(slot, __ATOMIC_ACQUIRE)) || map_into(slot, bytes);
}

/* Small blocks come side by side, and one call for all their pages is cheaper than the faults. */
static void start_part(Zone *zone, unsigned plane, Addr start)
{
    __atomic_fetch_or(&zone->used_parts[plane], part_of(start), __ATOMIC_RELEASE);
    if (plane == PLANE_USUAL && !blocks_are_few)
        own_populate(cell_at(zone, plane, ROUND_DOWN(start, ZONE_PART_BYTES)),
                     cell_index(plane, ZONE_PART_BYTES) * sizeof(Cell));
}

bool cells_add(const Block *block)
{
    unsigned plane = plane_for(block);
    void **group = zone_group_of(block->start);

    if (UNLIKELY(!group || !has_memory(group, sizeof(Zone) << ZONE_GROUP_BITS)))
        return false;

    Zone *zone = zone_of(block->start);
    if (UNLIKELY(!has_memory(&zone->planes[plane], plane_bytes(plane))))
        return false;
    if (UNLIKELY(!part_is_used(zone, plane, block->start)))
        start_part(zone, plane, block->start);
    cell_fill(cell_at(zone, plane, block->start), plane, block, block->foreign_number);
    return true;
}

bool cells_find_small(Addr address, Block *block)
{
    for (Addr start = ROUND_DOWN(address, CELL_ALIGNMENT); address - start < CELL_LARGE_BYTES;
         start -= CELL_ALIGNMENT) {
        Zone *zone = zone_of(start);

        for (unsigned plane = 0; zone && plane < PLANE_LARGE; plane++) {
            const Cell *cell = cell_starting(zone, plane, start);

            if (cell) {
                *block = block_in(cell, plane, start);
                return block_holds(block, address);
            }
        }
    }
    return false;
}

/* The first block of a plane in a granule from `offset` on. It has no site if there is none. */
static Block next_in_plane(const Zone *zone, unsigned plane, Addr base, Addr offset)
{
    const Cell *cells = zone->planes[plane];

    for (; cells && offset < ZONE_BYTES; offset += 1 << granule_bits(plane)) {
        if (cells[cell_index(plane, offset)].place)
            return block_in(&cells[cell_index(plane, offset)], plane, base + offset);
    }
    return (Block){.start = ~(Addr)0};
}

static void each_in_zone(const Zone *zone, Addr base, BlockVisitor visit, void *data)
{
    Block next[PLANES];

    for (unsigned plane = 0; plane < PLANES; plane++)
        next[plane] = next_in_plane(zone, plane, base, 0);
    for (;;) {
        unsigned first = 0;

        for (unsigned plane = 1; plane < PLANES; plane++)
            first = next[plane].start < next[first].start ? plane : first;
        if (!next[first].owner.site)
            return;
        visit(&next[first], data);
        next[first] = next_in_plane(
            zone, first, base, ROUND_UP(next[first].start - base + 1, 1 << granule_bits(first)));
    }
}

void cells_each(BlockVisitor visit, void *data)
{
    for (Addr group = 0; group < ZONE_GROUPS; group++) {
        for (Addr zone = 0; zone_groups[group] && zone < 1 << ZONE_GROUP_BITS; zone++)
            each_in_zone((Zone *)zone_groups[group] + zone,
                         (group << ZONE_GROUP_BITS | zone) << ZONE_BITS, visit, data);
    }
}

void cells_clear(void)
{
    for (Addr group = 0; group < ZONE_GROUPS; group++) {
        Zone *zones = zone_groups[group];

        for (Zone *zone = zones; zones && zone < zones + (1 << ZONE_GROUP_BITS); zone++) {
            for (unsigned plane = 0; plane < PLANES; plane++) {
                if (zone->planes[plane])
                    own_unmap(zone->planes[plane], plane_bytes(plane));
            }
            *zone = (Zone){0};
        }
    }
}
