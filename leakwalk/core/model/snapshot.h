/* One moment of the timeline. */
#pragma once

#include "core/model/packed_usage.h"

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
    PackedUsage *usage; /* Live bytes, without their blocks. NULL for SNAPSHOT_TOTALS. */
} Snapshot;
