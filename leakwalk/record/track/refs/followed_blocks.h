/* A *followed* block has the outcomes of its calls noted, in its *history*. That is dear, so a long
 * run follows only a sample. Whether a block has a count is not known at its birth, so one that has
 * none is taken to have one reference, which `free` releases. The caller holds the recorder's
 * lock. */
#pragma once

#include "record/blocks/block.h"
#include "record/track/refs/counters.h"
#include "record/track/refs/outcomes.h"

/* A call comes after those that it made. */
typedef struct {
    Outcome *outcome;
    unsigned began, ended; /* By the block's count of events. */
    unsigned times;        /* It stands for later calls that were alike too. */
} HistoryEntry;

/* See earlier_events.h. */
typedef struct {
    FullEvent event;
    unsigned at;   /* By the block's count of events. */
    bool was_last; /* Nothing had the pointer after it, until a stray copy was made. */
} PastEvent;

typedef struct Followed {
    /* The pointer that the program passes around. It can be past a header. 0 once it has ended. */
    Addr handle;
    struct Followed *next;
    struct Balance *balances; /* Of its calls in progress. It lasts while there are any. */
    Array *history, *past_events;
    Addr start;
    Addr stored_at;     /* The latest word to be given the handle. */
    TraceId emptied_by; /* See emptied_blocks.h. */
    size_t size;
    CounterId counter;      /* The one that is taken for its count, or 0. */
    int count, stored;      /* The second is of the pointers to it that are in memory. */
    unsigned number, birth; /* The second tells it from others that have had this record. */
    unsigned events, last_stored, last_removed, emptied_at, shortened_to;
    struct {
        uint16_t offset, pointers;
    } links[3]; /* Words inside it that are pointed at. */
    bool is_freed;
    bool is_handle_known; /* It has been an argument, or its count has changed. */
} Followed;

/* Most pointers are no handle, and a bit says so without a miss in the cache. Addresses that are
 * 128 MB apart share one. */
enum { FOLLOWED_BITS = 1 << 24 };
extern uint8_t *followed_handle_bits;

void followed_start(void);

static inline unsigned followed_bit_of(Addr handle)
{
    return handle / 8 % FOLLOWED_BITS;
}

static inline bool followed_may_have_handle(Addr handle)
{
    return followed_handle_bits[followed_bit_of(handle) / 8] >> followed_bit_of(handle) % 8 & 1;
}

/* These four give NULL if the block is not followed. */
Followed *followed_search(Addr handle);

static inline Followed *followed_with_handle(Addr handle)
{
    return followed_may_have_handle(handle) ? followed_search(handle) : NULL;
}

Followed *followed_block(const Block *block);
Followed *followed_from_birth(const Block *block);

/* Whether `count` is that of a word which has proved to be a count. */
bool followed_has_count(const Followed *followed, const Block *block);

void followed_move_handle(Followed *followed, Addr handle);

/* Counts a pointer to a word inside the block. True if it is the first such, or was the last. */
bool followed_note_link(Followed *followed, Addr word, int amount);

/* Pays for one event. False, and it ends, if the block has had too many. */
bool followed_note_event(Followed *followed);

/* `began` is the block's count of events from before the call. Note an event first. */
void followed_note_outcome(Followed *followed, Outcome *outcome, unsigned began);

static inline HistoryEntry *followed_entry(const Followed *followed, size_t number)
{
    return array_at(followed->history, number);
}

/* The number of the first of the entries for an entry's own calls, or else its own. */
size_t followed_first_inner(const Followed *followed, size_t number);

/* How many of its calls have had an outcome. */
unsigned followed_times(const Followed *followed, const Outcome *outcome);

/* It has a count of 1 again, and no history. */
void followed_restart(Followed *followed, bool has_died);

/* It is followed no further. If it is freed, all its outcomes are innocent. */
void followed_end(Followed *followed, bool is_freed);

/* Call it when its last balance has gone. It does nothing unless it has ended. */
void followed_discard(Followed *followed);
