#include "native/observer/walking/blocks.h"

#include "core/base/progress.h"
#include "native/observer/heaps/heaps.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/walking/memory.h"
#include "native/shared/cell_layout.h"
#include "record/heap/epochs.h"

typedef struct {
    Addr start;
    size_t size;
    SiteId site;
    uint16_t padding, stamp;
} Listed;

static Table listed;

static int by_number(const void *first, const void *second)
{
    return THREE_WAY(((const Zone *)first)->number, ((const Zone *)second)->number);
}

/* Cells that served many zones would make a list of any length from little memory. */
static bool planes_overlap(const Array *zones, Arena *arena)
{
    Array *planes = NEW_ARRAY_IN(arena, AddressRange);
    bool overlap = false;

    for (size_t i = 0; i < array_size(zones) * PLANES; i++) {
        Addr start = ARRAY_AT(Zone, zones, i / PLANES)->planes[i % PLANES];
        size_t bytes = cells_for(ZONE_BYTES, i % PLANES, counters_file.word_bytes) * sizeof(Cell);

        if (start)
            array_add(planes, &(AddressRange){start, start + bytes - 1});
    }
    ARRAY_SORT_BY(AddressRange, planes, first);
    for (size_t i = 1; i < array_size(planes); i++)
        overlap |=
            ARRAY_AT(AddressRange, planes, i)->first <= ARRAY_AT(AddressRange, planes, i - 1)->last;
    array_delete(planes);
    return overlap;
}

/* The limit is far above real use, and ends a list that goes round. */
static Array *read_zones(Arena *arena, bool is_from_copy)
{
    enum { MOST_ZONES = 1 << 20 };
    Array *zones = NEW_ARRAY_IN(arena, Zone);
    ULong highest = (counters_file.word_bytes == 4 ? UINT32_MAX : (1ULL << 48) - 1) >> ZONE_BITS;
    Zone zone;

    for (ULong at = counters_file.header->latest_zone; at; at = zone.earlier) {
        bool is_read = is_from_copy ? memory_read_bytes(NULL, at, &zone, sizeof zone)
                                    : proc_read(at, &zone, sizeof zone);

        if (array_size(zones) == MOST_ZONES || !is_read || zone.number > highest)
            platform_abandon_walk(proc_is_gone() ? "the process has ended"
                                                 : "the process has damaged its records of blocks");
        array_add(zones, &zone);
    }
    if (planes_overlap(zones, arena))
        platform_abandon_walk("the process has damaged its records of blocks");
    array_sort(zones, by_number);
    return zones;
}

static void add_to_part(const Block *block, void *part)
{
    Listed one = {block->start, block->size, block->owner.site, MIN(block->padding, UINT16_MAX),
                  block->foreign_number};

    ARRAY_ADD(Listed, (Array *)part, one);
}

/* Blocks overlap if a free was missed, or if the process ran as they were read. The graph cannot
 * have both. A block must be in the process's memory, whatever its cell says. */
static void add_in_order(const Array *part, Addr *end)
{
    const Region *last = array_last(surveyed_regions);

    for (size_t i = 0; i < array_size(part); i++) {
        const Listed *block = array_at(part, i);

        if (block->start < *end || block->start >= last->end || !block->start ||
            block->size + block->padding > last->end - block->start ||
            block->size > last->end - block->start)
            continue;
        *end = block->start + MAX(block->size, 1);
        TABLE_ADD(Listed, listed, *block);
    }
}

static void read_part(const Zone *zone, unsigned number, Array *part)
{
    static Cell cells[ZONE_PART_BYTES / CELL_ALIGNMENT];
    unsigned word_bytes = counters_file.word_bytes;
    Addr start = ((Addr)zone->number << ZONE_BITS) + number * ZONE_PART_BYTES;
    unsigned planes = 0;

    array_truncate(part, 0);
    for (unsigned plane = 0; plane < PLANES; plane++) {
        size_t bytes = cells_for(ZONE_PART_BYTES, plane, word_bytes) * sizeof(Cell);
        size_t before = array_size(part);

        if (zone->planes[plane] && (zone->used_parts[plane] >> number & 1) &&
            memory_read_run(zone->planes[plane] + number * bytes, cells, bytes))
            each_in_part(cells, plane, word_bytes, start, add_to_part, part);
        planes += array_size(part) > before;
    }
    if (planes > 1)
        ARRAY_SORT_BY(Listed, part, start);
}

void blocks_read(Arena *arena, bool is_from_copy)
{
    Array *zones = read_zones(arena, is_from_copy);
    Array *part = NEW_ARRAY_IN(arena, Listed);
    Addr end = 0;

    listed = (Table){.arena = arena};
    for (size_t i = 0; i < array_size(zones); i++) {
        progress_report("reading the list of blocks", i, array_size(zones));
        for (unsigned number = 0; number < ZONE_PARTS; number++) {
            read_part(array_at(zones, i), number, part);
            add_in_order(part, &end);
        }
    }
    array_delete(part);
    array_delete(zones);
}

void blocks_find_sites(void)
{
    for (unsigned i = 0; i < listed.count; i++)
        TABLE_AT(Listed, listed, i)->site = amounts_site(TABLE_AT(Listed, listed, i)->site);
}

bool blocks_merge(const Array *found)
{
    Table merged = {.arena = listed.arena};
    unsigned next = 0;
    Addr end = 0; /* Of the latest that the library knows. */
    bool agree = true;

    for (size_t i = 0; i <= array_size(found); i++) {
        const FoundBlock *block = i < array_size(found) ? array_at(found, i) : NULL;
        const Listed *known = NULL;

        while (next < listed.count &&
               (!block || TABLE_AT(Listed, listed, next)->start < block->start + block->size)) {
            known = TABLE_AT(Listed, listed, next);
            end = known->start + MAX(known->size, 1);
            TABLE_ADD(Listed, merged, *known);
            next++;
        }
        if (block && end <= block->start)
            TABLE_ADD(Listed, merged, ((Listed){block->start, .size = block->size}));
        else if (block)
            agree &= known && known->start == block->start;
    }
    table_destroy(&listed);
    listed = merged;
    return agree;
}

void blocks_forget(void)
{
    table_destroy(&listed);
    blocks_abandon();
}

void blocks_abandon(void)
{
    listed = (Table){0};
}

static Block block_of(const Listed *block)
{
    return (Block){block->start, block->size, block->padding, .owner.site = block->site,
                   .foreign_number = block->stamp};
}

void blocks_each(Process *process, Arena *arena, InnerBlockVisitor visit, void *data)
{
    (void)arena;
    for (unsigned i = 0; i < listed.count; i++) {
        Block block = block_of(TABLE_AT(Listed, listed, i));
        bool is_object = process->has_python && journal_is_interpreters_site(block.owner.site);

        visit(&block, (BlockTraits){.is_collectable = is_object, .must_be_freed = is_object}, data);
    }
}

/* Pointers into one large block mostly come together. */
bool blocks_holding(Process *process, Addr address, Block *block)
{
    static unsigned low;

    (void)process;
    if (low && low <= listed.count) {
        *block = block_of(TABLE_AT(Listed, listed, low - 1));
        if (block_holds(block, address))
            return true;
    }
    low = 0;
    for (unsigned high = listed.count; low < high;) {
        unsigned middle = low + (high - low) / 2;

        if (TABLE_AT(Listed, listed, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *block = block_of(TABLE_AT(Listed, listed, low - 1));
    return low && block_holds(block, address);
}

/* A cell has room for only so many. 0 says that blocks can no longer be told apart. */
Epoch epoch_begin(void)
{
    static Epoch epoch;

    return epoch < CELL_LAST_STAMP ? counters_file.header->epoch = ++epoch : 0;
}

Epoch epoch_of(const Block *block)
{
    return block->foreign_number;
}
