/* One moment of the timeline. */
#pragma once

#include "profile/shares.h"

typedef enum { TIME_INSTRUCTIONS, TIME_MILLISECONDS, TIME_BYTES } TimeUnit;
#define TIME_UNIT_NAMES "i", "ms", "B"

typedef struct {
    ULong heap;   /* Bytes that the program asked for. */
    ULong extra;  /* Padding, and --heap-admin for each block. */
    ULong stacks; /* Only with --stacks. */
} Totals;

static inline ULong totals_sum(Totals totals)
{
    return totals.heap + totals.extra + totals.stacks;
}

/* Each says more than the one before. Massif's format gives a tree to the last two. */
typedef enum { SNAPSHOT_TOTALS, SNAPSHOT_PLAIN, SNAPSHOT_DETAILED, SNAPSHOT_PEAK } SnapshotKind;

typedef struct {
    SnapshotKind kind;
    ULong time;
    Totals totals;
    struct PackedUsage *detail; /* For snapshot_usage. */
} Snapshot;

/* For any kind but SNAPSHOT_TOTALS. It may count no blocks. Whoever made the snapshot defines it.
 */
XArray *snapshot_usage(const Snapshot *snapshot);
