/* Which references to a live block were never released. A release does not say which reference it
 * ends, so falls are paired with rises by what the blocks that have ended show, and by where in the
 * program the two are. */
#pragma once

#include "record/track/histories.h"
#include "record/track/takers.h"

typedef struct {
    ContextId context; /* Of the rise. */
    unsigned amount;
    bool came_with_block;
    bool is_sure;          /* Else another rise could as well be the one that is left. */
    bool is_usually_brief; /* The function that takes it mostly releases it too. */
    const Spot *taker;
    const Spot *releaser; /* Where its like are released, or NULL. */
} Leftover;

typedef struct Pairing Pairing;

/* Learns from Arrays of History: some that have ended with their counts at zero, and some that are
 * live. `birth` is the context of the rise that comes with a block. */
Pairing *pairing_learn(Arena *arena, Takers *takers, CounterId counter, ContextId birth,
                       const Array *ended, const Array *live);

/* Adds to an Array of Leftover. It adds none if steps were missed, or are too many to pair. */
void pairing_find_leftovers(Pairing *pairing, History history, Array *leftovers);
