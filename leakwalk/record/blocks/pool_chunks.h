/* A pool cuts its blocks from chunks, which it takes from malloc or mmap. The profile counts the
 * blocks. The leak check must find what memcheck does, which sees only the chunks: so it hides the
 * pools, and a chunk from malloc keeps a site with its own stack, which no total counts.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "core/base/table.h"

/* The site that owns every block which an allocator other than a pool has carved up. */
enum { SITE_CHUNKS = 1 };

/* While it is set, pools have no blocks, their chunks are blocks, and their mappings are roots. */
extern bool pools_are_hidden;

extern Table site_marks_of_pools; /* Of bool, by site. */

void site_give_to_pools(unsigned site);

static inline bool site_is_pools(unsigned site)
{
    return UNLIKELY(site < site_marks_of_pools.count) && *TABLE_AT(bool, site_marks_of_pools, site);
}

static inline bool site_is_of_chunks(unsigned site)
{
    return site == SITE_CHUNKS || (site_is_pools(site) && !pools_are_hidden);
}
