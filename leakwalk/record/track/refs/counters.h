/* Decides which words are reference counts. A *change* is a store that moves a word of a block up
 * or down by a little. A *counter* is the word at one offset in all the blocks of one site. Lengths
 * and loop variables change too, so a counter is a *count* only if its blocks behave like one. An
 * *anomaly* is something that a count should not do. The caller holds the recorder's lock. */
#pragma once

#include "record/ledger/sites.h"

enum { LARGEST_CHANGE = 4 };

/* The *traits* of a change: what the code around its store shows. */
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

/* The offset of a count that is known only by the `ref` and `unref` functions of --heap-fn. */
enum { OFFSET_DESCRIBED = ~0U };

typedef unsigned CounterId;

typedef struct {
    CounterId id, next; /* The site's next one, or 0. */
    SiteId site;
    unsigned offset;
    bool starts_at_zero;                           /* In the first block. */
    bool is_rejected;                              /* For good. */
    bool has_been_shared;                          /* It was incremented from above zero. */
    bool has_lone_decrement, is_tested, is_atomic; /* From the traits of its decrements. */
    bool is_discounted; /* Its latest decrement to zero was not tested, as a collector's is not. */
    ULong changes, blocks, anomalies, deaths, deaths_at_zero;
    ULong countdowns;           /* Deaths while `is_counting_down`. */
    Addr incrementer;           /* The latest instruction that added to it. */
    ContextId latest_decrement; /* Or CONTEXT_UNKNOWN. */
} Counter;

extern Table all_counters;

static inline Counter *counter_by_id(CounterId id)
{
    return TABLE_AT(Counter, all_counters, id);
}

/* The first of a site's counters, or 0. */
CounterId counters_of_site(SiteId site);

/* Finds or adds it. NULL if the word is not followed, and `is_final` if it never will be. */
Counter *counter_for_change(SiteId site, unsigned offset, const CountChange *change,
                            bool *is_final);

/* What the changes so far say of one block's word. */
typedef struct {
    bool is_known;
    bool was_incremented;
    bool is_counting_down; /* Its last two changes were in one context, and the last was down. */
    int value;
    ContextId last;
} WordState;

void counter_note_change(Counter *counter, const WordState *state, const CountChange *change,
                         ContextId context);

/* For example, the word has jumped to a value that no change led to. */
void counter_note_anomaly(Counter *counter);

/* A block has been freed. False if a count could not have had that value then. */
bool counter_note_death(Counter *counter, const WordState *state);

bool counter_is_count(const Counter *counter);

/* Whether blocks are born with a reference, and have been seen to end when it was released. */
bool counter_is_proven(const Counter *counter);
