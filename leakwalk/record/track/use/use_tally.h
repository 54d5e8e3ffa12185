/* Counts blocks into the groups of a UseProfile. A zeroed tally is an empty one. */
#pragma once

#include "core/model/use.h"

typedef HashTable UseTally;

typedef struct {
    ContextId context;
    size_t size;
    ULong lifetime;
    bool is_live;
    /* Never USE_IDLE, since that depends on how long the run will last. */
    UseKind kind;
    /* For how long it was held with no access, or with no read if it has had none. */
    ULong unused_time;
} TalliedBlock;

/* Expected O(1). */
void use_tally_add(UseTally *tally, const TalliedBlock *block, ULong run_length);

/* Adds its groups to an Array of UseGroup. The run cannot be shorter than it was. */
void use_tally_give(const UseTally *tally, ULong run_length, Array *groups);

static inline bool is_most_of_run(ULong time, ULong run_length)
{
    return time > run_length / 2;
}
