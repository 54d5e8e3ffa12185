/* A profile: all that a recorder has counted, with no rule applied. Writers and listings take one,
 * whether it comes from a running program or from a file. */
#pragma once

#include "core/model/chain.h"
#include "core/model/measures.h"
#include "core/model/run.h"
#include "core/model/snapshot.h"

/* The rows [first, end) of one of the process's tables. */
typedef struct {
    unsigned first, end;
} Rows;

typedef struct {
    Run run;
    Rows objects, calls, contexts;
    Array *measures[MEASURES]; /* Usages. NULL for one that the run did not take. */
    Array *snapshots;          /* Of Snapshot, in order of time. Their usages are borrowed. */
    Holdings holdings;         /* Borrowed. */
} Profile;

/* Adds MEASURE_LEAKED, if it has the kinds that make that up. */
void profile_sum_leaks(Profile *profile);

/* Frees the arrays that it owns. */
void profile_destroy(Profile *profile);
