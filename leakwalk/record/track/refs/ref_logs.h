/* A *reference log* lists the changes to one block's counters, each with its context.
 *
 * Most blocks of a site have the same few changes, so a short log is *shared*: it is a node in one
 * tree, and a block keeps only its number. A long log is the block's *own*, and has only a sum for
 * each context. When memory runs out, a log is *forgotten*. The caller holds the recorder's
 * lock. */
#pragma once

#include "record/track/refs/counters.h"

typedef uint32_t RefLog;

enum { LOG_EMPTY = 0, LOG_FORGOTTEN = ~0U };

/* Gives the log with one more change. The old number must not be used again. Expected O(1). */
RefLog ref_log_add(RefLog log, CounterId counter, ContextId context, int amount);
void ref_log_free(RefLog log);

/* A new log, without one counter's changes. */
RefLog ref_log_without(RefLog log, CounterId counter);

WordState ref_log_state(RefLog log, CounterId counter);

/* All that one context has added to a word, or all that it has taken away. */
typedef struct {
    ContextId context;
    int sum;
    unsigned order; /* In the log, of its first increment or its last decrement. */
} ContextSum;

/* An Array of ContextSum, which the caller deletes. An increment and the decrement straight after
 * it are both left out if the log had that pair already. */
Array *ref_log_sums(RefLog log, CounterId counter);

/* Whether it is forgotten, or has more sums than a shared log can. */
bool ref_log_is_long(RefLog log);

/* True if a log may not have been studied for this counter yet. It saves repeating that work. */
bool ref_log_mark_studied(RefLog log, CounterId counter);
