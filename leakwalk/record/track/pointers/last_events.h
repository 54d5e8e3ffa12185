/* A block's fate is the last thing that happened to a pointer to it. Nothing is counted: the walk
 * decides what is lost, and the fate then says where. Most fates are wrong guesses that a later
 * one replaces. The caller holds the recorder's lock. */
#pragma once

#include "core/model/notes.h"
#include "record/blocks/columns.h"
#include "record/track/pointers/traces.h"

/* A NoteKind and a trace. Or else the block is in flight: a function has its pointer, and what will
 * become of that is not settled. The number is then the flight's. */
typedef uint32_t Fate;
enum { FATE_KIND_BITS = 4, FATE_IN_FLIGHT = (1 << FATE_KIND_BITS) - 1 };

typedef struct {
    ColumnId fate, time, tag;
    uint32_t now; /* Counts fates, and wraps. */
    uint32_t births;
} FateColumns;

extern FateColumns fates;

void fates_init(void);

/* A pointer that was left dangling comes to point at whatever block is next at that address, but is
 * no pointer of that block's. So a store is marked with a tag, which few other blocks have. */
static inline void block_give_tag(const Block *block)
{
    *column_cell(fates.tag, block) = ++fates.births * 0x9e3779b1U >> TRACE_BITS << TRACE_BITS;
}

static inline uint32_t tagged_for(const Block *block, TraceId trace)
{
    return trace ? trace | *column_cell(fates.tag, block) : 0;
}

/* 0 if the tag is another block's. */
static inline TraceId untagged_for(const Block *block, uint32_t tagged)
{
    tagged ^= *column_cell(fates.tag, block);
    return tagged >> TRACE_BITS ? 0 : tagged;
}

static inline Fate fate_of(unsigned kind, unsigned number)
{
    return number << FATE_KIND_BITS | kind;
}

static inline unsigned fate_kind(Fate fate)
{
    return fate % (1 << FATE_KIND_BITS);
}

static inline unsigned fate_number(Fate fate)
{
    return fate >> FATE_KIND_BITS;
}

static inline Fate *block_fate(const Block *block)
{
    return column_cell(fates.fate, block);
}

static inline void block_settle(const Block *block, Fate fate)
{
    *block_fate(block) = fate;
    *column_cell(fates.time, block) = ++fates.now;
}

/* How many fates have been settled since the block's. */
static inline uint32_t block_fate_age(const Block *block)
{
    return fates.now - *column_cell(fates.time, block);
}

static inline bool block_is_in_flight(const Block *block)
{
    return fate_kind(*block_fate(block)) == FATE_IN_FLIGHT;
}
