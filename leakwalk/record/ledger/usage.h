/* The usages that the counters give. */
#pragma once

#include "heap/block.h"
#include "profile/shares.h"
#include "profile/sites.h"

typedef enum {
    MEASURE_LIVE,
    MEASURE_PEAK,
    MEASURE_ALLOCATED, /* Through the whole run. */
    MEASURE_TEMPORARY, /* The part of that which was freed before the next allocation. */
    MEASURE_FREED,     /* Through the whole run, and charged to the context that freed. */
} Measure;

/* O(sites). Contexts with nothing are left out. */
XArray *usage_measure(Measure measure);

/* A stack for each free is costly, so they are counted only if a file will show them. */
static inline Bool usage_counts_frees(void)
{
    return VG_(clo_xtree_memory) == Vg_XTMemory_Full;
}

/* Charges a free to the context that made it. */
void usage_note_free(ContextId context, const Block *freed);

/* A usage kept for long: without its blocks, at a fraction of the size. Free it with VG_(free). */
typedef struct PackedUsage PackedUsage;
PackedUsage *usage_pack_live(void);
XArray *usage_unpack(const PackedUsage *packed);
