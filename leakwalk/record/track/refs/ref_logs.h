/* The steps that a block's words have taken, as one number.
 *
 * Most blocks of a site take the same few steps, so a short history is a node in a tree that they
 * all share, and costs a block nothing more. A long one is the block's own, and keeps only a sum
 * for each context. Memory is bounded: when it runs out, a history is forgotten.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/track/refs/counters.h"

typedef uint32_t RefLog;

enum { LOG_EMPTY = 0, LOG_FORGOTTEN = ~0U };

/* Ends `history`, and gives the one that goes on from it. Expected O(1). */
RefLog ref_log_add(RefLog log, CounterId counter, ContextId context, int amount);
void ref_log_free(RefLog log);

/* Another history, of all its words but one. */
RefLog ref_log_without(RefLog log, CounterId counter);

WordState ref_log_state(RefLog log, CounterId counter);

/* All that one context has added to a word, or all that it has taken away. */
typedef struct {
    ContextId context;
    int sum;
    unsigned order; /* Of the first rise, or the last fall. A fall after a rise has a higher one. */
} ContextSum;

/* An Array of Tally, which the caller deletes. A rise and a fall that have followed each other
 * before may both be left out. */
Array *ref_log_sums(RefLog log, CounterId counter);

/* Whether it has more tallies than a shared one can. */
bool ref_log_is_long(RefLog log);

/* True the first time that it is asked about a history and a counter, and maybe later. */
bool ref_log_mark_studied(RefLog log, CounterId counter);
