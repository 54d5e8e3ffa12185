/* Moments of the timeline. */
#pragma once

#include "core/model/packed_usage.h"
#include "core/model/resources.h"
#include "core/model/run.h"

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

/* What is live of each resource but the heap, in its unit. */
typedef struct {
    bool are_known;
    ULong amounts[RESOURCES];
    ULong changes; /* How many they have had. Only a recorder knows. */
} OtherTotals;

typedef struct {
    SnapshotKind kind;
    ULong time;
    Totals totals;
    PackedUsage *usage; /* Live bytes, without their blocks. NULL for SNAPSHOT_TOTALS. */
    Epoch mark;         /* If it was taken at a mark, the epoch which that began. Otherwise 0. */
    OtherTotals others;
} Snapshot;

/* When something happened. */
typedef struct {
    ULong time;         /* As a snapshot's, in the run's unit. */
    ULong milliseconds; /* Since the start. */
} Moment;

/* The program's memory that is in RAM, without the recorder's own. Zeros if it is not known. */
typedef struct {
    ULong bytes;
    ULong of_files; /* The part of those that is files' pages, or shared. */
} Resident;

/* The whole process at one moment. Snapshots are taken only at marks and as the heap changes, and
 * these as time passes. */
typedef struct {
    Moment moment;
    Resident resident;
    ULong amounts[RESOURCES]; /* What is live of each, in its unit. */
} ProcessReading;

typedef struct {
    const char *name; /* Interned, and not escaped. */
    Moment moment;
    Epoch epoch; /* That it began. */
} MarkNote;
