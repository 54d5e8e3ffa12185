/* An *outcome* is what one call of a function did with one block: how it changed the count, how
 * many pointers to it it stored, whether it returned it, and by which way it left. Calls that are
 * alike in all that share one. docs/design/tracking-refs-design.md is the overview. The caller
 * holds the recorder's lock. */
#pragma once

#include "core/base/hash_table.h"
#include "record/track/pointers/last_events.h"

/* In `results`: it was left in a word of an outer frame. The other bits are registers. */
enum { RESULT_IN_SLOT = 1 << 15 };

/* Code addresses. Registers keep stale copies, so a bit of `arguments` or `results` only says that
 * the pointer was there. Whether any code read it is asked later. */
typedef struct {
    Addr function;
    Addr return_address;
    Addr since;   /* The first instruction of the function that had to do with the block, or 0. */
    Addr exit;    /* Its return, or its tail call. */
    Addr remover; /* If it has removed stored pointers, the instruction that last did. */
    uint16_t last_branches;
    uint16_t arguments, results;
    /* If not 0, the argument was a holder, and had the pointer in this word, counted from 1. The
     * outcome then has no balance, and `stores` is -1 if the call took the pointer out. */
    uint8_t field;
    int8_t changes, stores; /* Both are sums, over all the calls that it made too. */
    /* The surplus may be out by one. It stored the pointer over itself, which is one more store if
     * the old copy was stale. Or a dead block was used again. */
    bool is_unsure;
} OutcomeKey;

/* The latest callee that took a call's count above what it had at first, or else 0. */
typedef struct {
    Addr return_address;
    uint32_t copies; /* Where the pointer was then: packed Locations. */
    Addr last_use;   /* The latest instruction of the call's that has had to do with the block. */
} Gain;

typedef struct Outcome {
    HashNode node;
    OutcomeKey key;
    bool is_innocent; /* A block that had it has been freed. */
    unsigned seen_at; /* For whoever is shortening a history. */

    /* The rest is of the first such call. */
    TraceId caller;
    TraceId removal;            /* Where it, or a call of its, last removed a stored pointer. */
    ULong branches;             /* With `exit`, its path. */
    WordDetail word;            /* With a `field`: where the pointer was, */
    struct HolderBytes *holder; /* and how the holder began. */
    Gain gain;
    uint32_t left_in; /* If it raised the count, the caller's copies. They are as in a Gain. */
    bool has_released, is_tail_called;
    bool has_only_freed;             /* Some such call has freed a block, and allocated none. */
    const struct Outcome *passed_to; /* A callee that had it in one of the same arguments. */
    const struct Outcome *got_from;  /* The latest callee that had it as a result. */
} Outcome;

/* Of Outcome. */
extern HashTable all_outcomes;

/* Finds it, or adds it with only its key. NULL once there are too many. */
Outcome *outcome_like(const OutcomeKey *key, bool *is_new);
