/* Stacks as a programmer sees them, in a tree. A *spot* is a line of a function, and the spot that
 * called it. Unlike contexts, spots do not depend on what the compiler has inlined, copied or made
 * into a tail call. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/contexts.h"

typedef struct Spot {
    HashNode node;
    const struct Spot *caller; /* NULL for the root, which is in no function. */
    unsigned depth;
    uintptr_t function, line; /* Equal for the same ones, with or without symbols. */
    SourceFrame *frame;
    ContextId context; /* One of those whose call has the frame, */
    unsigned passed;   /* after this many others. */
} Spot;

/* Only `arena` need be set. */
typedef struct {
    Arena *arena;
    HashTable spots;
    Table of_context;
    Spot root;
} Spots;

/* The innermost. It costs the calls that no earlier stack has had. */
const Spot *spot_of(Spots *spots, ContextId context);

/* Whether they are in the same function, called from the same spot. */
static inline bool spots_are_neighbours(const Spot *one, const Spot *other)
{
    return one->caller == other->caller && one->function == other->function;
}

static inline bool spots_are_one_line(const Spot *one, const Spot *other)
{
    return one->function == other->function && one->line == other->line;
}

bool spot_is_in_shared_library(const Spot *spot);

/* Moves both outwards, until they are neighbours. */
void spots_meet(const Spot **one, const Spot **other);
