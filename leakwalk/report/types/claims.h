/* What one typed pointer says of the block that it points at. */
#pragma once

#include "core/graph/graph.h"
#include "report/types/slot.h"

typedef enum {
    NO_CLAIM,
    CLAIM_BYTES,    /* A char *, which can point at anything. */
    CLAIM_LIKELY,   /* An array, a record around the pointee, or the winner of a vote. */
    CLAIM_DECLARED, /* The pointee has the block's size, or a standard container vouches for it. */
    CLAIM_CLASS,    /* From a virtual table. */
    BEYOND_CLAIMS
} Strength;

/* With a strength and no type, it says that several types are that likely. */
typedef struct {
    Type *type;
    Strength strength;
} Claim;

typedef struct {
    const Graph *graph;
    bool has_retracted; /* An earlier claim may be one that it would not make now. */
} Claimer;

/* `object` has the pointer's declaration. O(1). */
Claim claim_of(Claimer *claimer, const Slot *slot, const Pointer *pointer,
               const CodeObject *object);
