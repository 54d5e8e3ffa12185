/* Types for the blocks that no typed pointer reaches. Blocks of one stack and one size are a
 * *cohort*, and nearly always have one type, so those that have a type vote on it. */
#pragma once

#include "report/types/verdicts.h"

typedef struct {
    Verdicts *verdicts;
    HashTable cohorts, lines;
    unsigned *cohort_of; /* By block. */
} Votes;

/* O(blocks), as the next is. */
Votes votes_start(Verdicts *verdicts);

/* Counts the votes, and claims the blocks that have no type. Gives whether any got one. */
bool votes_hold(Votes *votes);

void votes_finish(Votes *votes);
