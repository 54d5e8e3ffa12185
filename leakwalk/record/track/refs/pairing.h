/* Finds which references to a live block were never released. An increment of a count *acquires* a
 * reference and a decrement *releases* one, but does not say which. So the two are paired, by where
 * they are in the program, and by what the logs of freed blocks show. */
#pragma once

#include "record/track/refs/ref_logs.h"
#include "record/track/refs/requesters.h"

typedef struct {
    ContextId context; /* Of the acquire. */
    unsigned amount;
    bool came_with_block;
    bool is_sure;              /* Else another acquire could as well be the one left over. */
    bool is_usually_local;     /* The acquiring call has been seen to release it too, */
    bool is_usually_immediate; /* and with no other change between. */
    bool is_ever_released;
    const SourceNode *acquirer;
    const SourceNode *releaser; /* Where that line's other references end, or NULL. */
} Unreleased;

typedef struct Pairing Pairing;

/* The statistics of one counter. For a line that they lack, it asks `general`, which has those of
 * all counters, and is started with NULL and 0. Each lasts as long as its arena. */
Pairing *pairing_start(Arena *arena, Requesters *requesters, Pairing *general, CounterId counter);

/* Call one of these once, with an Array of RefLog: of freed blocks if there are any, or else of
 * live ones. The pairs in the first are noted in `learner`, which is `pairing` or the general
 * one. */
void pairing_learn(Pairing *pairing, const Array *dead, Pairing *learner);
void pairing_learn_from_live(Pairing *pairing, const Array *live);

/* Adds to an Array of Unreleased. It adds none if changes were missed, or are too many to pair. */
void pairing_find_unreleased(Pairing *pairing, RefLog log, Array *found);
