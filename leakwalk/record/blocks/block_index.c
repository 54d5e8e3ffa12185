#include "heap/block_index.h"

#include "base/sets.h"

enum { ZONE_BITS = 10, RECENT_ZONES = 1024 };

typedef struct Zone {
    UWord inverted_number; /* The set can search only for the first key at or after one. */
    struct Zone *lower, *higher;
    UInt count, capacity;
    Block **blocks; /* Those that start here, lowest first. */
} Zone;

struct BlockIndex {
    OSet *zones;
    Zone *lowest;
    Zone *emptied; /* The only one that may be empty, since it is often filled again at once. */
    Zone *recent[RECENT_ZONES];
};

BlockIndex *block_index_create(void)
{
    BlockIndex *index = NEW(BlockIndex);

    index->zones = NEW_SET(Zone, inverted_number);
    return index;
}

static UWord key_of(Addr address)
{
    return ~(address >> ZONE_BITS);
}

static Zone *zone_at_or_below(BlockIndex *index, Addr address)
{
    UWord key = key_of(address);
    Zone *zone = index->recent[key % RECENT_ZONES];

    if (LIKELY(zone && zone->inverted_number == key))
        return zone;
    zone = set_first_from(index->zones, key);
    if (zone)
        index->recent[zone->inverted_number % RECENT_ZONES] = zone;
    return zone;
}

/* How many of a zone's blocks start at or below an address. */
static UInt count_up_to(const Zone *zone, Addr address)
{
    UInt low = 0;

    if (!zone->count || zone->blocks[zone->count - 1]->start <= address)
        return zone->count;
    if (zone->blocks[0]->start > address)
        return 0;
    for (UInt high = zone->count; low < high;) {
        UInt middle = (low + high) / 2;

        if (zone->blocks[middle]->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Zone *add_zone(BlockIndex *index, Addr address, Zone *lower)
{
    Zone *zone = set_new_node(index->zones, sizeof *zone);
    Zone **link = lower ? &lower->higher : &index->lowest;

    *zone = (Zone){.inverted_number = key_of(address), .lower = lower, .higher = *link};
    if (zone->higher)
        zone->higher->lower = zone;
    VG_(OSetGen_Insert)(index->zones, zone);
    return *link = index->recent[zone->inverted_number % RECENT_ZONES] = zone;
}

static void delete_zone(BlockIndex *index, Zone *zone)
{
    *(zone->lower ? &zone->lower->higher : &index->lowest) = zone->higher;
    if (zone->higher)
        zone->higher->lower = zone->lower;
    index->recent[zone->inverted_number % RECENT_ZONES] = NULL;
    VG_(free)(zone->blocks);
    set_delete(index->zones, zone->inverted_number);
}

void block_index_add(BlockIndex *index, Block *block)
{
    Zone *zone = zone_at_or_below(index, block->start);

    if (!zone || zone->inverted_number != key_of(block->start))
        zone = add_zone(index, block->start, zone);
    if (zone->count == zone->capacity) {
        /* A new zone mostly fills as its neighbour has. */
        zone->capacity =
            zone->count ? 4 * zone->count : MAX(zone->lower ? zone->lower->count : 0, 2);
        zone->blocks = VG_(realloc)("zone", zone->blocks, zone->capacity * sizeof(Block *));
    }
    UInt place = count_up_to(zone, block->start);
    for (UInt i = zone->count++; i > place; i--)
        zone->blocks[i] = zone->blocks[i - 1];
    zone->blocks[place] = block;
}

void block_index_remove(BlockIndex *index, const Block *block)
{
    Zone *zone = zone_at_or_below(index, block->start);

    for (UInt i = count_up_to(zone, block->start); i < zone->count; i++)
        zone->blocks[i - 1] = zone->blocks[i];
    if (--zone->count || zone == index->emptied)
        return;
    if (index->emptied && !index->emptied->count)
        delete_zone(index, index->emptied);
    index->emptied = zone;
}

Block *block_index_at_or_below(BlockIndex *index, Addr address)
{
    for (const Zone *zone = zone_at_or_below(index, address); zone; zone = zone->lower) {
        UInt count = count_up_to(zone, address);

        if (count)
            return zone->blocks[count - 1];
    }
    return NULL;
}

void block_index_each(const BlockIndex *index, BlockVisitor visit, void *data)
{
    for (const Zone *zone = index->lowest; zone; zone = zone->higher) {
        for (UInt i = 0; i < zone->count; i++)
            visit(zone->blocks[i], data);
    }
}
