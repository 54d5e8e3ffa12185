/* A usage: how much each calling context accounts for, at one moment and by one measure. Every
 * report is made from one. It is an XArray of Share, and the caller deletes it. */
#pragma once

#include "heap/block.h"
#include "profile/sites.h"

typedef struct {
    ContextId context;
    Long bytes, blocks; /* Negative only in a difference. */
} Share;

typedef enum {
    MEASURE_LIVE,
    MEASURE_PEAK,
    MEASURE_ALLOCATED, /* Through the whole run. */
    MEASURE_FREED,     /* The same, charged to the context that freed. */
} Measure;

/* O(sites). Contexts with nothing are left out. */
XArray *usage_measure(Measure measure);

void usage_add(XArray *usage, ContextId context, Long bytes, Long blocks);

Share usage_total(const XArray *usage);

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
