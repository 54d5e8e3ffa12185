#include "record/blocks/block_index.h"

#include "core/base/arena.h"
#include "core/base/tree.h"

enum { ZONE_BITS = 10, FIRST_RECENT_ZONES = 1024, MOST_SPARE_ZONES = 1024 };

typedef struct Zone {
    TreeNode node; /* Keyed by its number. */
    struct Zone *lower, *higher;
    unsigned count;
    /* Free places before the first block and after the last, since allocators go either way. */
    unsigned before, after;
    Block **blocks;    /* Those that start here, lowest first. */
    uint16_t *offsets; /* Of their starts, so that a search reads no record. */
} Zone;

struct BlockIndex {
    Tree zones;
    Zone *lowest;
    Zone *emptied;   /* The only one that may be empty, since it is often filled again at once. */
    Zone *below_gap; /* The answer for the latest address that was in no zone. */
    Zone *spare;     /* Out of use, and linked by `higher`. A collector empties many at once. */
    unsigned spare_count;
    Zone **recent; /* By the low bits of their numbers. It is twice as long as they are many. */
    unsigned recent_mask, zone_count;
};

BlockIndex *block_index_create(void)
{
    BlockIndex *index = NEW(BlockIndex);

    index->recent = NEW_ZEROED(Zone *, FIRST_RECENT_ZONES);
    index->recent_mask = FIRST_RECENT_ZONES - 1;
    return index;
}

static inline Zone **recent_for(const BlockIndex *index, uintptr_t key)
{
    return &index->recent[key & index->recent_mask];
}

static void grow_recent(BlockIndex *index)
{
    platform_release(index->recent);
    index->recent_mask = 2 * index->recent_mask + 1;
    index->recent = NEW_ZEROED(Zone *, index->recent_mask + 1);
    for (Zone *zone = index->lowest; zone; zone = zone->higher)
        *recent_for(index, zone->node.key) = zone;
}

static uintptr_t key_of(Addr address)
{
    return address >> ZONE_BITS;
}

static Zone *zone_at_or_below(BlockIndex *index, Addr address)
{
    uintptr_t key = key_of(address);
    Zone *zone = *recent_for(index, key);

    if (LIKELY(zone && zone->node.key == key))
        return zone;
    zone = index->below_gap;
    if (zone && zone->node.key < key && (!zone->higher || zone->higher->node.key > key))
        return zone;
    zone = tree_at_or_below(&index->zones, key);
    if (zone)
        *(zone->node.key == key ? recent_for(index, key) : &index->below_gap) = zone;
    return zone;
}

/* How many of a zone's blocks start at or below an address. */
static unsigned count_up_to(const Zone *zone, Addr address)
{
    Addr offset = address - (zone->node.key << ZONE_BITS);
    const uint16_t *low = zone->offsets;

    if (!zone->count || low[zone->count - 1] <= offset)
        return zone->count;
    if (*low > offset)
        return 0;
    for (unsigned left = zone->count; left > 1; left -= left / 2)
        low += low[left / 2] <= offset ? left / 2 : 0;
    return low + 1 - zone->offsets;
}

static Zone *add_zone(BlockIndex *index, Addr address, Zone *lower)
{
    Zone *zone = index->spare ?: NEW(Zone);
    Zone **link = lower ? &lower->higher : &index->lowest;

    index->spare_count -= index->spare != NULL;
    index->spare = zone->higher;
    zone->node = (TreeNode){.key = key_of(address)};
    zone->lower = lower;
    zone->higher = *link;
    if (zone->higher)
        zone->higher->lower = zone;
    tree_add(&index->zones, &zone->node);
    *link = *recent_for(index, zone->node.key) = zone;
    if (++index->zone_count > index->recent_mask / 2)
        grow_recent(index);
    return zone;
}

static void delete_zone(BlockIndex *index, Zone *zone)
{
    *(zone->lower ? &zone->lower->higher : &index->lowest) = zone->higher;
    if (zone->higher)
        zone->higher->lower = zone->lower;
    *recent_for(index, zone->node.key) = NULL;
    index->below_gap = index->below_gap == zone ? NULL : index->below_gap;
    index->zone_count--;
    tree_remove(&index->zones, &zone->node);
    if (index->spare_count < MOST_SPARE_ZONES) {
        zone->higher = index->spare;
        index->spare = zone;
        index->spare_count++;
        return;
    }
    platform_release(zone->blocks - zone->before);
    platform_release(zone);
}

static inline void shift_start(Zone *zone, int places)
{
    zone->blocks += places;
    zone->offsets += places;
    zone->before += places;
}

static inline void copy_place(Zone *zone, unsigned to, unsigned from)
{
    zone->blocks[to] = zone->blocks[from];
    zone->offsets[to] = zone->offsets[from];
}

/* A new zone mostly fills as its neighbour has. Both arrays are in one piece of memory. */
static void widen(Zone *zone)
{
    Zone old = *zone;
    unsigned places = old.count ? 4 * old.count : MAX(old.lower ? old.lower->count : 0, 2);

    zone->blocks = arena_resize(NULL, NULL, places, sizeof(Block *) + sizeof(uint16_t));
    zone->offsets = (uint16_t *)(zone->blocks + places);
    zone->after = places - old.count;
    if (old.count) {
        memcpy(zone->blocks, old.blocks, old.count * sizeof(Block *));
        memcpy(zone->offsets, old.offsets, old.count * sizeof(uint16_t));
        platform_release(old.blocks);
    }
}

/* Puts all the free places on one side. */
static void slide(Zone *zone, bool goes_up)
{
    int places = goes_up ? (int)zone->after : -(int)zone->before;

    for (unsigned done = 0; done < zone->count; done++) {
        int at = (int)(goes_up ? zone->count - 1 - done : done);

        zone->blocks[at + places] = zone->blocks[at];
        zone->offsets[at + places] = zone->offsets[at];
    }
    shift_start(zone, places);
    zone->after -= places;
}

void block_index_add(BlockIndex *index, Block *block)
{
    Zone *zone = zone_at_or_below(index, block->start);

    if (!zone || zone->node.key != key_of(block->start))
        zone = add_zone(index, block->start, zone);
    if (!zone->before && !zone->after)
        widen(zone);
    unsigned place = count_up_to(zone, block->start);
    if (place == 0 ? !zone->before : place == zone->count && !zone->after)
        slide(zone, place == 0);
    if (zone->before && (2 * place <= zone->count || !zone->after)) {
        shift_start(zone, -1);
        for (unsigned i = 0; i < place; i++)
            copy_place(zone, i, i + 1);
    } else {
        zone->after--;
        for (unsigned i = zone->count; i > place; i--)
            copy_place(zone, i, i - 1);
    }
    zone->count++;
    zone->blocks[place] = block;
    zone->offsets[place] = block->start % (1 << ZONE_BITS);
}

void block_index_remove(BlockIndex *index, const Block *block)
{
    Zone *zone = zone_at_or_below(index, block->start);
    unsigned place = count_up_to(zone, block->start) - 1;

    if (2 * place < zone->count - 1) {
        for (unsigned i = place; i > 0; i--)
            copy_place(zone, i, i - 1);
        shift_start(zone, 1);
    } else {
        for (unsigned i = place + 1; i < zone->count; i++)
            copy_place(zone, i - 1, i);
        zone->after++;
    }
    if (--zone->count || zone == index->emptied)
        return;
    if (index->emptied && !index->emptied->count)
        delete_zone(index, index->emptied);
    index->emptied = zone;
}

Block *block_index_at_or_below(BlockIndex *index, Addr address)
{
    for (const Zone *zone = zone_at_or_below(index, address); zone; zone = zone->lower) {
        unsigned count = count_up_to(zone, address);

        if (count)
            return zone->blocks[count - 1];
    }
    return NULL;
}

IndexCursor block_index_start(const BlockIndex *index)
{
    return (IndexCursor){index->lowest, 0};
}

const Block *block_index_next(IndexCursor *cursor)
{
    while (cursor->zone && cursor->next == cursor->zone->count)
        *cursor = (IndexCursor){cursor->zone->higher, 0};
    return cursor->zone ? cursor->zone->blocks[cursor->next++] : NULL;
}

void block_index_each(const BlockIndex *index, BlockVisitor visit, void *data)
{
    IndexCursor cursor = block_index_start(index);

    for (const Block *block; (block = block_index_next(&cursor));)
        visit(block, data);
}

bool block_index_is_valid(const BlockIndex *index)
{
    const Zone *lower = NULL;

    for (const Zone *zone = index->lowest; zone; lower = zone, zone = zone->higher) {
        if (zone->lower != lower || (!zone->count && zone != index->emptied) ||
            tree_at_or_above(&index->zones, lower ? lower->node.key + 1 : 0) != zone)
            return false;
        for (unsigned i = 0; i < zone->count; i++) {
            if (zone->blocks[i]->start != (zone->node.key << ZONE_BITS) + zone->offsets[i] ||
                (i && zone->blocks[i - 1]->start >= zone->blocks[i]->start))
                return false;
        }
    }
    return tree_at_or_below(&index->zones, ~(Addr)0) == lower && tree_is_valid(&index->zones);
}
