/* A profile file, once it is read. Its objects, calls and contexts are in the tables that the tool
 * would have, after those of any profile read before, so the tool's views work on it unchanged. */
#pragma once

#include "output/chain.h"
#include "output/profile_format.h"
#include "output/run.h"
#include "profile/snapshot.h"

/* Definitely and indirectly lost together. */
enum { PROFILE_LEAKED = PROFILE_MEASURES, REPORT_MEASURES };
#define REPORT_MEASURE_NAMES PROFILE_MEASURE_NAMES, "leaked"

typedef struct {
    const char *path;
    const char *target;
    Run run;
    UInt first_object, object_count;
    XArray *measures[REPORT_MEASURES]; /* Usages. NULL for one that the run did not take. */
    XArray *snapshots;                 /* Of Snapshot. Never empty. */
    Holdings holdings;
    Bool is_at_snapshot; /* Its live usage is a snapshot's, which counts no blocks. */
} Profile;

/* A snapshot's usage is what all the changes up to it leave. */
struct PackedUsage {
    const XArray *changes; /* Of Share. */
    Word count;
};

/* The report's name for a measure, and a phrase to follow "bytes". */
const char *measure_name(UInt measure);
const char *measure_meaning(UInt measure);
