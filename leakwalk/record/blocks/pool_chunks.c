#include "record/blocks/pool_chunks.h"

#include "core/base/table.h"

bool pools_are_hidden;
static Table is_pools; /* Of bool, by site. */

void site_give_to_pools(unsigned site)
{
    *TABLE_REACH(bool, is_pools, site) = true;
}

bool site_is_pools(unsigned site)
{
    return site < is_pools.count && *TABLE_AT(bool, is_pools, site);
}
