#include "record/ledger/sites.h"

void sites_assign(Sites *sites, ContextId context, SiteId id)
{
    *TABLE_REACH(SiteId, sites->of_context, context) = id;
}

SiteId sites_add(Sites *sites, Site site)
{
    SiteId id = MAX(sites->records.count, 1);

    *TABLE_REACH(Site, sites->records, id) = site;
    if ((id & (id - 1)) == 0)
        sites->group_may_be_live =
            arena_resize(NULL, sites->group_may_be_live, 2 * id / SITES_IN_GROUP + 1, sizeof(bool));
    sites->group_may_be_live[id / SITES_IN_GROUP] = true;
    sites_assign(sites, site.context, id);
    return id;
}
