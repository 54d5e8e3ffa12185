/* A usage summed by the user's line of source, which is the "site" of summaries and commands. */
#pragma once

#include "blame/view.h"
#include "profile/shares.h"

typedef struct {
    const HChar *label; /* Interned, so the same line has the same label in every ranking. */
    Long bytes, blocks;
    Share largest; /* Of the stacks that end in this line. */
} Rank;

/* An XArray of Rank, most bytes first, which the caller deletes. Takes the usage, and deletes it.
 */
XArray *ranking_of(XArray *usage);

/* The same by other labels, which must be interned. */
typedef struct {
    XArray *ranks;
    VgHashTable *by_label;
} Ranking;

Ranking ranking_start(void);
void ranking_add(Ranking *ranking, const HChar *label, Share share);
XArray *ranking_finish(Ranking *ranking);

/* The label that a context is ranked under. */
const HChar *ranking_label(ContextId context);
