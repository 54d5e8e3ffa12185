/* Which references to a live block were never released. A release does not say which reference it
 * ends, so falls are paired with rises by what the blocks that have ended show, and by where in the
 * program the two are. */
#pragma once

#include "record/track/refs/ref_logs.h"
#include "record/track/refs/requesters.h"

typedef struct {
    ContextId context; /* Of the rise. */
    unsigned amount;
    bool came_with_block;
    bool is_sure;              /* Else another rise could as well be the one that is left. */
    bool is_usually_local;     /* The function that takes it mostly releases it too. */
    bool is_usually_immediate; /* With no step between. */
    bool is_ever_released;
    const SourceNode *acquirer;
    const SourceNode *releaser; /* Where its like are released, or NULL. */
} Unreleased;

typedef struct Pairing Pairing;

/* A counter's own pairing falls back on a general one, which has neither. Each lasts as long as its
 * arena. */
Pairing *pairing_start(Arena *arena, Requesters *requesters, Pairing *general, CounterId counter);

/* A counter's pairing learns once, from an Array of History. Those that have ended teach the most,
 * and their pairs go to `learner`: itself, or the general one. */
void pairing_learn(Pairing *pairing, const Array *dead, Pairing *learner);
void pairing_learn_from_live(Pairing *pairing, const Array *live);

/* Adds to an Array of Leftover. It adds none if steps were missed, or are too many to pair. */
void pairing_find_unreleased(Pairing *pairing, RefLog log, Array *found);
