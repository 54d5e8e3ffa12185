#include "profile/sites.h"

Table all_sites;

static Bool (*context_is_ignored)(ContextId context);
static XArray *allocators; /* Of Addr. Few, so a site stores an index and not a word. */

void sites_init(Bool (*is_ignored)(ContextId context))
{
    context_is_ignored = is_ignored;
    allocators = NEW_ARRAY(Addr);
    table_append(&all_sites, sizeof(Site));
}

static UShort allocator_index(Addr allocator)
{
    for (Word i = 0; i < array_size(allocators); i++) {
        if (*ARRAY_AT(Addr, allocators, i) == allocator)
            return i;
    }
    return VG_(addToXA)(allocators, &allocator);
}

SiteId site_create(ContextId context, Addr allocator)
{
    SiteId id = table_append(&all_sites, sizeof(Site));

    *site_by_id(id) =
        (Site){.context = context,
               .allocator = allocator_index(allocator ? VG_(redir_do_lookup)(allocator, NULL) : 0),
               .ignored = context_is_ignored(context)};
    return context_by_id(context)->site = id;
}

Addr site_allocator(const Site *site)
{
    return *ARRAY_AT(Addr, allocators, site->allocator);
}
