/* A block's fate is the last thing that happened to a pointer to it. Nothing is counted: the walk
 * decides what is lost, and the fate then says where. Most fates are wrong guesses that a later
 * one replaces. The caller holds the recorder's lock. */
#pragma once

#include "core/model/notes.h"
#include "record/blocks/columns.h"
#include "record/track/pointers/traces.h"

/* A NoteKind and a trace. Or else the block is in flight: a function has its pointer, and what will
 * become of that is not settled. The number is then the flight's. */
typedef uint32_t PointerEvent;
enum { EVENT_KIND_BITS = 4, EVENT_IS_PENDING = (1 << EVENT_KIND_BITS) - 1 };

typedef struct {
    ColumnId event, time, tag;
    uint32_t now; /* Counts fates, and wraps. */
    uint32_t births;
} LastEvents;

extern LastEvents last_events;

void last_events_init(void);

/* A pointer that was left dangling comes to point at whatever block is next at that address, but is
 * no pointer of that block's. So a store is marked with a tag, which few other blocks have. */
static inline void block_give_tag(const Block *block)
{
    *column_cell(last_events.tag, block) = ++last_events.births * 0x9e3779b1U >> TRACE_BITS
                                                                                     << TRACE_BITS;
}

static inline uint32_t tagged_for(const Block *block, TraceId trace)
{
    return trace ? trace | *column_cell(last_events.tag, block) : 0;
}

/* 0 if the tag is another block's. */
static inline TraceId untagged_for(const Block *block, uint32_t tagged)
{
    tagged ^= *column_cell(last_events.tag, block);
    return tagged >> TRACE_BITS ? 0 : tagged;
}

static inline PointerEvent event_of(unsigned kind, unsigned number)
{
    return number << EVENT_KIND_BITS | kind;
}

static inline unsigned event_kind(PointerEvent event)
{
    return event % (1 << EVENT_KIND_BITS);
}

static inline unsigned event_number(PointerEvent event)
{
    return event >> EVENT_KIND_BITS;
}

static inline PointerEvent *block_event(const Block *block)
{
    return column_cell(last_events.event, block);
}

static inline void block_record_event(const Block *block, PointerEvent event)
{
    *block_event(block) = event;
    *column_cell(last_events.time, block) = ++last_events.now;
}

/* How many fates have been settled since the block's. */
static inline uint32_t block_event_age(const Block *block)
{
    return last_events.now - *column_cell(last_events.time, block);
}

static inline bool block_is_held_by_frame(const Block *block)
{
    return event_kind(*block_event(block)) == EVENT_IS_PENDING;
}
