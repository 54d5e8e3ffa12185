/* Which words are reference counts. A *step* is a store that changes a word of a block by a little,
 * and a *counter* is the word at one offset in all the blocks of one site. Sizes, lengths and loop
 * variables take steps too, so a counter is judged by how all its blocks behave.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/ledger/sites.h"

enum { LARGEST_CHANGE = 4 };

/* What the code around a step shows. */
enum {
    CHANGE_ADDS = 1, /* Otherwise it stores a value that was worked out elsewhere. */
    CHANGE_IS_ATOMIC = 2,
    CHANGE_IS_TESTED = 4,      /* The word is compared with something. */
    CHANGE_INDEXES = 8,        /* The word is part of an address. */
    CHANGE_IS_ONE_OF_MANY = 16 /* Another word of the block is written too. */
};

typedef struct {
    Addr instruction;
    unsigned traits;
    int old, amount;
} CountChange;

/* The offset of a count that is known only by the calls that the user has described. */
enum { OFFSET_DESCRIBED = ~0U };

typedef unsigned CounterId;

typedef struct {
    CounterId id, next; /* The site's next one, or 0. */
    SiteId site;
    unsigned offset;
    bool starts_at_zero; /* In the first block. */
    bool is_rejected;    /* For good. */
    bool has_been_shared, has_lone_decrement, is_tested, is_atomic;
    ULong changes, blocks, anomalies, deaths, deaths_at_zero, countdowns;
    Addr incrementer;           /* The latest that adds. */
    ContextId latest_decrement; /* Or CONTEXT_UNKNOWN. */
} Counter;

extern Table all_counters;

static inline Counter *counter_by_id(CounterId id)
{
    return TABLE_AT(Counter, all_counters, id);
}

/* 0 if it has none. */
CounterId counters_of_site(SiteId site);

/* NULL if the word is not followed. It may be from a later step on, unless `is_final` is set. */
Counter *counter_for_change(SiteId site, unsigned offset, const CountChange *change,
                            bool *is_final);

/* How a block's word has gone so far. */
typedef struct {
    bool is_known;
    bool was_incremented;
    bool is_counting_down; /* Its last two steps were falls in one context. */
    int value;
    ContextId last;
} WordState;

void counter_note_change(Counter *counter, const WordState *state, const CountChange *change,
                         ContextId context);

/* The word has been set to a value that no step led to. */
void counter_note_anomaly(Counter *counter);

/* A block has ended. False if a count could not have had that value then. */
bool counter_note_death(Counter *counter, const WordState *state);

bool counter_is_count(const Counter *counter);

/* Whether blocks are born with a reference, and have been seen to end when it was released. */
bool counter_is_proven(const Counter *counter);
