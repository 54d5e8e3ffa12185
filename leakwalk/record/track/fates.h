/* A block's fate is the last thing that happened to a pointer to it. Nothing is counted: the walk
 * decides what is lost, and the fate then says where. Most fates are wrong guesses that a later
 * one replaces. The caller holds the recorder's lock. */
#pragma once

#include "core/model/notes.h"
#include "record/blocks/columns.h"
#include "record/track/traces.h"

/* A NoteKind and a trace. Or else the block is in flight: a function has its pointer, and what will
 * become of that is not settled. The number is then the flight's. */
typedef uint32_t Fate;
enum { FATE_KIND_BITS = 32 - TRACE_BITS, FATE_IN_FLIGHT = (1 << FATE_KIND_BITS) - 1 };

typedef struct {
    ColumnId fate, time;
    uint32_t now; /* Counts fates, and wraps. */
} FateColumns;

extern FateColumns fates;

void fates_init(void);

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
