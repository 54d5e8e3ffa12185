/* Sites: a ledger's counters for each calling context that it has met. Site 0 means none. */
#pragma once

#include "core/model/contexts.h"

typedef unsigned SiteId;

typedef struct {
    ContextId context;
    uint16_t tag;  /* For the ledger's owner. */
    bool ignored;  /* Its blocks are left out of every total. */
    uint8_t probe; /* For the ledger's owner too. */
    unsigned live_blocks, peak_blocks;
    ULong live_bytes, peak_bytes;
    ULong peak_stamp; /* See the ledger. */
    ULong total_bytes, total_blocks;
    ULong temporary_bytes, temporary_blocks;
} Site;

enum { SITES_IN_GROUP = 32 };

/* A zeroed one is empty. */
typedef struct {
    Table records;    /* Of Site. */
    Table of_context; /* Of SiteId. */
    /* Most sites of a long run hold nothing, and a snapshot passes over a group of such sites. The
     * ledger sets a group's flag, and the snapshot that finds it empty clears it. */
    bool *group_may_be_live;
} Sites;

static inline Site *site_at(const Sites *sites, SiteId id)
{
    return TABLE_AT(Site, sites->records, id);
}

/* 0 if it has none yet. */
static inline SiteId site_of_context(const Sites *sites, ContextId context)
{
    return LIKELY(context < sites->of_context.count) ? *TABLE_AT(SiteId, sites->of_context, context)
                                                     : 0;
}

/* Stores a copy, as the site of its context. */
SiteId sites_add(Sites *sites, Site site);

/* Has one more context counted under a site. */
void sites_assign(Sites *sites, ContextId context, SiteId id);
