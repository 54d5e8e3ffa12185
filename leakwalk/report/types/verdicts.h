/* Weighs the claims about each block. A stronger one wins, and two that are as strong and disagree
 * leave the block with no type. */
#pragma once

#include "report/types/claims.h"

typedef struct {
    uint8_t strength; /* Of the claim that stands. */
    uint8_t least;    /* A weaker claim is refused. It outlasts a round. */
    bool is_voted;
} Standing;

typedef struct {
    const Graph *graph;
    Type **types; /* By block. */
    Standing *standings;
    Array *sure, *unsure; /* Of NodeId: blocks whose pointers are still to be followed. */
    bool has_retracted;   /* A type was taken back, and others may have been drawn from it. */
} Verdicts;

Verdicts verdicts_start(const Graph *graph);

/* Forgets the types, but not which claims have lost. */
void verdicts_restart(Verdicts *verdicts);

void verdicts_weigh(Verdicts *verdicts, NodeId block, Claim claim);

/* A block that has got a type since it was last given, surest first. NO_NODE if there is none. */
NodeId verdicts_next(Verdicts *verdicts);

/* Frees all but the types. */
void verdicts_finish(Verdicts *verdicts);
