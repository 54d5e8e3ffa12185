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
    unsigned first_inner; /* The number of the first entry of those, or else its own. */
} HistoryEntry;

typedef struct Followed {
    /* The pointer that the program passes around. It can be past a header. 0 once it has ended. */
    Addr handle;
    struct Followed *next;
    struct Balance *balances; /* Of its calls in progress. It lasts while there are any. */
    Array *history;
    Addr start;
    size_t size;
    CounterId counter; /* The one that is taken for its count, or 0. */
    int count;
    unsigned number, events;
    bool is_freed;
    bool is_handle_known; /* It has been an argument, or its count has changed. */
} Followed;

enum { FOLLOWED_BUCKETS = 1 << 16 };
extern Followed **followed_by_handle;

void followed_start(void);

static inline Followed **followed_bucket(Addr handle)
{
    return &followed_by_handle[(handle >> 4 ^ handle >> 20) % FOLLOWED_BUCKETS];
}

/* These three give NULL if the block is not followed. */
static inline Followed *followed_with_handle(Addr handle)
{
    Followed *followed = *followed_bucket(handle);

    while (followed && followed->handle != handle)
        followed = followed->next;
    return followed;
}

Followed *followed_block(const Block *block);
Followed *followed_from_birth(const Block *block);

void followed_move_handle(Followed *followed, Addr handle);

/* Pays for one event. False, and it ends, if the block has had too many. */
bool followed_note_event(Followed *followed);

/* `first_inner` is the size that the history had when the call began. */
void followed_note_outcome(Followed *followed, Outcome *outcome, unsigned first_inner);

/* It is followed no further. If it is freed, all its outcomes are innocent. */
void followed_end(Followed *followed, bool is_freed);

/* Call it when its last balance has gone. It does nothing unless it has ended. */
void followed_discard(Followed *followed);
