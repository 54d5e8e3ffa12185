/* Sites: the counters of each calling context that has allocated. Site 0 means none. */
#pragma once

#include "stacks/contexts.h"

typedef UInt SiteId;

typedef struct {
    ContextId context;
    UShort allocator; /* The first that was called from here. See site_allocator. */
    Bool ignored;     /* Its blocks are left out of every total. */
    UInt live_blocks, peak_blocks;
    SizeT live_bytes, peak_bytes;
    ULong peak_stamp; /* See the ledger. */
    ULong total_bytes, total_blocks;
    ULong temporary_bytes, temporary_blocks;
} Site;

extern Table all_sites;

/* Most sites of a long run hold nothing, and a snapshot passes over a group of such sites. The
 * ledger sets a group's flag, and the snapshot that finds it empty clears it. */
enum { SITES_IN_GROUP = 32 };
extern Bool *group_may_be_live;

/* Owns every block that another allocator has carved up, and is ignored. */
enum { SITE_CHUNKS = 1 };

typedef enum { SITE_IS_COUNTED, SITE_IS_IGNORED, SITE_IS_CHUNKS } SiteVerdict;

/* `judge` is asked once for each context that allocates. */
void sites_init(SiteVerdict (*judge)(ContextId context));

static inline Bool sites_are_empty(void)
{
    return all_sites.count == SITE_CHUNKS + 1;
}

static inline Site *site_by_id(SiteId id)
{
    return TABLE_AT(Site, all_sites, id);
}

SiteId site_create(ContextId context, Addr allocator);

/* `allocator` is the function that was called, or 0 if the context itself ends in it. */
static inline SiteId site_for(ContextId context, Addr allocator)
{
    SiteId id = context_by_id(context)->site;

    return LIKELY(id) ? id : site_create(context, allocator);
}

/* The function that the site called or, if it is replaced, its replacement. Can be 0. */
Addr site_allocator(const Site *site);
