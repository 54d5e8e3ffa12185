#include "native/library/counting/cells.h"

#include "native/library/base/lock.h"
#include "native/library/base/own_memory.h"

Zone *zone_groups[ZONE_GROUPS];
size_t cells_header_bytes;

static bool blocks_are_few;
static Zone *first_zone, *latest_zone;
static ULong *published;

void cells_init(size_t header_bytes, bool are_few)
{
    blocks_are_few = are_few;
    cells_header_bytes = header_bytes;
}

void cells_publish(ULong *latest)
{
    published = latest;
    *published = (Addr)latest_zone;
}

static size_t plane_bytes(unsigned plane)
{
    return cells_for(ZONE_BYTES, plane, sizeof(Addr)) * sizeof(Cell);
}

/* The caller holds the recorder's lock. */
static bool make_plane(Addr start, unsigned plane)
{
    Zone **group = zone_group_of(start);

    if (group && !*group)
        __atomic_store_n(group, own_map(sizeof(Zone) << ZONE_GROUP_BITS), __ATOMIC_RELEASE);

    Zone *zone = zone_of(start);

    if (!zone)
        return false;
    if (!zone->earlier && zone != first_zone) {
        first_zone = first_zone ?: zone;
        zone->number = (start & ADDRESS_MASK) >> ZONE_BITS;
        zone->earlier = (Addr)latest_zone;
        __atomic_store_n(&latest_zone, zone, __ATOMIC_RELEASE);
        *published = (Addr)zone;
    }
    if (!zone->planes[plane])
        zone->planes[plane] = (Addr)own_map(plane_bytes(plane));
    return zone->planes[plane] != 0;
}

/* Small blocks come side by side, and one call for all their pages is cheaper than the faults. */
static __attribute__((noinline)) Zone *start_part(Addr start, unsigned plane)
{
    recorder_lock();

    Zone *zone = make_plane(start, plane) ? zone_of(start) : NULL;

    if (zone)
        __atomic_fetch_or(&zone->used_parts[plane], part_of(start), __ATOMIC_RELEASE);
    recorder_unlock();
    if (zone && plane == PLANE_USUAL && !blocks_are_few)
        own_populate(cell_at(zone, plane, ROUND_DOWN(start, ZONE_PART_BYTES)),
                     plane_bytes(plane) / ZONE_PARTS);
    return zone;
}

static Cell *cell_for(Addr start, unsigned plane)
{
    Zone *zone = zone_of(start);

    if (UNLIKELY(!zone || !part_is_used(zone, plane, start)) && !(zone = start_part(start, plane)))
        return NULL;
    return cell_at(zone, plane, start);
}

/* A neighbour in another thread may want the same cell. */
static bool add_sparsely(const Block *block)
{
    Cell *cell = cell_for(block->start, PLANE_SPARSE);

    recorder_lock();
    bool is_free = cell && !__atomic_load_n(&cell->place, __ATOMIC_ACQUIRE);
    if (is_free)
        cell_fill(cell, PLANE_SPARSE, block, block->foreign_number);
    recorder_unlock();
    return is_free;
}

bool cells_add(const Block *block)
{
    unsigned plane = plane_for(block);

    if (blocks_are_few && plane != PLANE_LARGE && add_sparsely(block))
        return true;

    Cell *cell = cell_for(block->start, plane);
    if (cell)
        cell_fill(cell, plane, block, block->foreign_number);
    return cell != NULL;
}

void cells_each(BlockVisitor visit, void *data)
{
    for (const Zone *zone = latest_zone; zone; zone = (const Zone *)(Addr)zone->earlier) {
        for (unsigned i = 0; i < PLANES * ZONE_PARTS; i++) {
            unsigned plane = i / ZONE_PARTS;
            Addr start = ((Addr)zone->number << ZONE_BITS) + i % ZONE_PARTS * ZONE_PART_BYTES;

            if (part_is_used(zone, plane, start))
                each_in_part(cell_at(zone, plane, start), plane, sizeof(Addr), start, visit, data);
        }
    }
}

void cells_clear(void)
{
    for (Zone *zone = latest_zone; zone; zone = (Zone *)(Addr)zone->earlier) {
        for (unsigned plane = 0; plane < PLANES; plane++) {
            __atomic_store_n(&zone->used_parts[plane], 0, __ATOMIC_RELAXED);
            if (zone->planes[plane])
                own_discard((void *)(Addr)zone->planes[plane], plane_bytes(plane));
        }
    }
}
