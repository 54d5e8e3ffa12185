/* The address space is cut into zones, and each zone has up to three planes of cells. A plane has a
 * cell for each granule of some size, and takes the blocks that fill at least that much, so no two
 * of them start in one granule. A large block has two cells, for the high bits of its sizes. */
#include "native/counting/cells.h"

#include "native/host/own_memory.h"
#include "native/host/target.h"

enum { PLANE_USUAL, PLANE_TINY, PLANE_LARGE, PLANES };

enum {
    ALIGNMENT = 8,
    LOW_BITS = 9,
    LOW_MASK = (1 << LOW_BITS) - 1,
    ZONE_BITS = 22,
    ZONE_BYTES = 1 << ZONE_BITS,
    GROUP_BITS = sizeof(Addr) == 8 ? 13 : 10,
    GROUPS = sizeof(Addr) == 8 ? 1 << 13 : 1,
};

static const unsigned granule_bits[PLANES] = {sizeof(Addr) == 8 ? 5 : 4, 3, LOW_BITS};

typedef struct {
    uint32_t place; /* The site, and above it where in 512 bytes the block starts. 0 if empty. */
    uint32_t sizes; /* The low bits of the size and of the padding, and the stamp. */
} Cell;

typedef struct {
    void *planes[PLANES];
    uint32_t ready_parts; /* A bit for each part of the usual plane that has its pages. */
} Zone;

static void *groups[GROUPS]; /* Each is an array of zones. */
static size_t header;

#define GROUP_BYTES (sizeof(Zone) << GROUP_BITS)

void cells_init(size_t header_bytes)
{
    header = header_bytes;
}

static inline size_t cell_index(unsigned plane, Addr address)
{
    return (address % ZONE_BYTES >> granule_bits[plane]) << (plane == PLANE_LARGE);
}

static size_t plane_bytes(unsigned plane)
{
    return (ZONE_BYTES >> granule_bits[plane] << (plane == PLANE_LARGE)) * sizeof(Cell);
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

static inline Zone *zone_of(Addr address, bool makes)
{
    Addr number = (address & ADDRESS_MASK) >> ZONE_BITS;

    if (UNLIKELY(number >> GROUP_BITS >= GROUPS))
        return NULL;
    Zone *zones = __atomic_load_n(&groups[number >> GROUP_BITS], __ATOMIC_ACQUIRE);
    if (UNLIKELY(!zones) && makes)
        zones = map_into(&groups[number >> GROUP_BITS], GROUP_BYTES);
    return zones ? &zones[number % (1 << GROUP_BITS)] : NULL;
}

static inline uint32_t offset_bits(Addr start)
{
    return (start & LOW_MASK) / ALIGNMENT;
}

/* A page that is read and then written takes two faults, and one call is cheaper than 32. */
static inline void make_ready(Zone *zone, Cell *cells, size_t index)
{
    enum { PART_CELLS = (64 << 10) / sizeof(Cell) };
    uint32_t part = 1U << index / PART_CELLS;

    if (LIKELY(__atomic_load_n(&zone->ready_parts, __ATOMIC_RELAXED) & part))
        return;
    __atomic_fetch_or(&zone->ready_parts, part, __ATOMIC_RELAXED);
    own_populate(cells + ROUND_DOWN(index, PART_CELLS), PART_CELLS * sizeof(Cell));
}

bool cells_add(const Block *block)
{
    size_t span = block->size + block->padding;
    unsigned plane = span >= CELL_LARGE_BYTES                       ? PLANE_LARGE
                     : (span + header) >> granule_bits[PLANE_USUAL] ? PLANE_USUAL
                                                                    : PLANE_TINY;
    Zone *zone = zone_of(block->start, true);

    if (UNLIKELY(!zone))
        return false;
    Cell *cell = __atomic_load_n(&zone->planes[plane], __ATOMIC_ACQUIRE);
    if (UNLIKELY(!cell) && !(cell = map_into(&zone->planes[plane], plane_bytes(plane))))
        return false;
    if (plane == PLANE_USUAL)
        make_ready(zone, cell, cell_index(plane, block->start));
    cell += cell_index(plane, block->start);
    if (plane == PLANE_LARGE) {
        __atomic_store_n(&cell[1].place, block->size >> LOW_BITS, __ATOMIC_RELAXED);
        __atomic_store_n(&cell[1].sizes, block->padding >> LOW_BITS, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&cell->sizes,
                     (block->size & LOW_MASK) | (block->padding & LOW_MASK) << LOW_BITS |
                         block->foreign_number << 2 * LOW_BITS,
                     __ATOMIC_RELAXED);
    __atomic_store_n(&cell->place, block->owner.site | offset_bits(block->start) << CELL_SITE_BITS,
                     __ATOMIC_RELAXED);
    return true;
}

static inline Block block_in(const Cell *cell, unsigned plane, Addr nearby)
{
    uint32_t place = __atomic_load_n(&cell->place, __ATOMIC_RELAXED);
    uint32_t sizes = __atomic_load_n(&cell->sizes, __ATOMIC_RELAXED);
    Block block = {ROUND_DOWN(nearby, 1 << LOW_BITS) + (place >> CELL_SITE_BITS) * ALIGNMENT,
                   sizes & LOW_MASK, sizes >> LOW_BITS & LOW_MASK,
                   .owner.site = place % (1 << CELL_SITE_BITS),
                   .foreign_number = sizes >> 2 * LOW_BITS};

    if (plane == PLANE_LARGE) {
        block.size |= (size_t)__atomic_load_n(&cell[1].place, __ATOMIC_RELAXED) << LOW_BITS;
        block.padding |= __atomic_load_n(&cell[1].sizes, __ATOMIC_RELAXED) << LOW_BITS;
    }
    return block;
}

/* The cell may be a neighbour's, which another thread is changing. */
static inline Cell *cell_starting(Zone *zone, unsigned plane, Addr start)
{
    Cell *cell = __atomic_load_n(&zone->planes[plane], __ATOMIC_ACQUIRE);

    if (!cell)
        return NULL;
    cell += cell_index(plane, start);
    uint32_t place = __atomic_load_n(&cell->place, __ATOMIC_RELAXED);
    return place && place >> CELL_SITE_BITS == offset_bits(start) ? cell : NULL;
}

bool cells_take(Addr start, Block *block)
{
    Zone *zone = start % ALIGNMENT ? NULL : zone_of(start, false);

#pragma GCC unroll 3
    for (unsigned plane = 0; plane < PLANES; plane++) {
        Cell *cell = zone ? cell_starting(zone, plane, start) : NULL;

        if (cell) {
            *block = block_in(cell, plane, start);
            __atomic_store_n(&cell->place, 0, __ATOMIC_RELAXED);
            return true;
        }
    }
    return false;
}

void cells_expect(Addr start)
{
    const Zone *zone = zone_of(start, false);
    const Cell *cells = zone ? __atomic_load_n(&zone->planes[PLANE_USUAL], __ATOMIC_RELAXED) : NULL;

    if (cells)
        __builtin_prefetch(cells + cell_index(PLANE_USUAL, start), 1);
}

bool cells_find_small(Addr address, Block *block)
{
    for (Addr start = ROUND_DOWN(address, ALIGNMENT); address - start < CELL_LARGE_BYTES;
         start -= ALIGNMENT) {
        Zone *zone = zone_of(start, false);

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

    for (; cells && offset < ZONE_BYTES; offset += 1 << granule_bits[plane]) {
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
            zone, first, base, ROUND_UP(next[first].start - base + 1, 1 << granule_bits[first]));
    }
}

void cells_each(BlockVisitor visit, void *data)
{
    for (Addr group = 0; group < GROUPS; group++) {
        for (Addr zone = 0; groups[group] && zone < 1 << GROUP_BITS; zone++)
            each_in_zone((Zone *)groups[group] + zone, (group << GROUP_BITS | zone) << ZONE_BITS,
                         visit, data);
    }
}

void cells_clear(void)
{
    for (Addr group = 0; group < GROUPS; group++) {
        Zone *zones = groups[group];

        for (Zone *zone = zones; zones && zone < zones + (1 << GROUP_BITS); zone++) {
            for (unsigned plane = 0; plane < PLANES; plane++) {
                if (zone->planes[plane])
                    own_unmap(zone->planes[plane], plane_bytes(plane));
            }
            *zone = (Zone){0};
        }
    }
}
