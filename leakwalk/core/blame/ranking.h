/* A usage summed by the user's line of source, which is the "site" of summaries and commands. */
#pragma once

#include "core/blame/view.h"
#include "core/model/shares.h"

typedef struct {
    const char *label; /* Interned, so the same line has the same label in every ranking. */
    Long bytes, blocks;
    unsigned stacks;
    Share largest; /* Of the stacks that end in this line. */
} Rank;

/* An Array of Rank, most bytes first, which the caller deletes. */
Array *ranking_of(const Array *usage);

/* The same by other labels, which must be interned. */
typedef struct {
    Array *ranks;
    HashTable labels;
} Ranking;

Ranking ranking_start(void);
void ranking_add(Ranking *ranking, const char *label, Share share);
Array *ranking_finish(Ranking *ranking);

/* The found wrappers that ranking_of passes over, as an Array of Rank by function. A stack counts
 * for each of its wrappers. */
Array *ranking_of_wrappers(const Array *usage);

/* Takes the shares that have a label out of a usage, and gives them. */
Array *usage_take_labelled(Array *usage, const char *label, const char *(*label_of)(ContextId));

/* The label that a context is ranked under. */
const char *ranking_label(ContextId context);
