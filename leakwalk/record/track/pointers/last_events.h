/* Each block's last *pointer event*: the last time that a pointer to it went away. Pointers are not
 * counted, so most events lose nothing, and a later one replaces them. If the walk finds the block
 * lost, the last one says where. The caller holds the recorder's lock. */
#pragma once

#include "core/model/notes.h"
#include "record/blocks/columns.h"
#include "record/track/pointers/traces.h"

/* A NoteKind and a TraceId. The kind is EVENT_IS_PENDING while a frame holds the pointer, and the
 * number is then that of the record in held_pointers.c. */
typedef uint32_t PointerEvent;
enum { EVENT_KIND_BITS = 4, EVENT_IS_PENDING = (1 << EVENT_KIND_BITS) - 1 };

/* How the frame that had the pointer went on, from the event's call or store. */
typedef struct {
    ULong branches;  /* The frame's path, */
    uint32_t end;    /* and the low bits of the address where that ends, or 0. */
    uint32_t copies; /* Where it had the pointer then: see locations_packed. */
} FrameDetail;

/* For an event that took the pointer out of a word. */
typedef struct {
    uint32_t holder; /* The site of the block that has the word, plus 1. Or 0. */
    uint32_t offset;
} WordDetail;

/* The offset of a word that is in a caller's local, and has no holder. */
#define WORD_OF_LOCAL UINT32_MAX

static inline WordDetail word_detail(const Block *holder, Addr word)
{
    return (WordDetail){holder->owner.site + 1, (uint32_t)(word - holder->start)};
}

enum { DETAIL_WORDS = 6 };

/* For a holder that was freed, this word stands in place of `frame`: see freed_holders.h. */
enum { PATHS_WORD = 0 };

typedef union {
    uint32_t words[DETAIL_WORDS];
    struct {
        FrameDetail frame;
        WordDetail word;
    };
} EventDetail;

typedef struct {
    EventDetail detail;
    PointerEvent event;
    /* Whether it removed a pointer to the block's start. Only a frame that holds it keeps this. It
     * is so wide that there is no padding, and events can be compared as bytes. */
    uint32_t was_of_start;
} FullEvent;

typedef struct {
    ColumnId event, time, first_detail;
    uint32_t now; /* Counts the events recorded, and wraps. */
} LastEvents;

extern LastEvents last_events;

void last_events_init(void);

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

void block_record_event(const Block *block, const FullEvent *event);

/* Not while a frame holds the block. */
FullEvent block_full_event(const Block *block);

/* How many events have been recorded since the block's. */
static inline uint32_t block_event_age(const Block *block)
{
    return last_events.now - *column_cell(last_events.time, block);
}

static inline bool block_is_held_by_frame(const Block *block)
{
    return event_kind(*block_event(block)) == EVENT_IS_PENDING;
}
