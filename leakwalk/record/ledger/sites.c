#include "profile/sites.h"

Table all_sites;
Bool *group_may_be_live;

static SiteVerdict (*judge_context)(ContextId context);
static XArray *allocators; /* Of Addr. Few, so a site stores an index and not a word. */

static UShort allocator_index(Addr allocator)
{
    for (Word i = 0; i < array_size(allocators); i++) {
        if (*ARRAY_AT(Addr, allocators, i) == allocator)
            return i;
    }
    return VG_(addToXA)(allocators, &allocator);
}

static SiteId append_site(void)
{
    SiteId id = table_append(&all_sites, sizeof(Site));

    if ((id & (id - 1)) == 0)
        group_may_be_live =
            VG_(realloc)("site groups", group_may_be_live, 2 * id / SITES_IN_GROUP + 1);
    group_may_be_live[id / SITES_IN_GROUP] = True;
    return id;
}

void sites_init(SiteVerdict (*judge)(ContextId context))
{
    judge_context = judge;
    allocators = NEW_ARRAY(Addr);
    append_site();
    append_site();
    *site_by_id(SITE_CHUNKS) =
        (Site){.context = CONTEXT_CHUNK, .allocator = allocator_index(0), .ignored = True};
}

SiteId site_create(ContextId context, Addr allocator)
{
    SiteVerdict verdict = judge_context(context);
    Bool is_wrapper;

    if (verdict == SITE_IS_CHUNKS)
        return context_by_id(context)->site = SITE_CHUNKS;
    if (allocator)
        allocator = VG_(redir_do_lookup)(allocator, &is_wrapper);

    SiteId id = append_site();
    *site_by_id(id) = (Site){.context = context,
                             .allocator = allocator_index(allocator),
                             .ignored = verdict == SITE_IS_IGNORED};
    return context_by_id(context)->site = id;
}

Addr site_allocator(const Site *site)
{
    return *ARRAY_AT(Addr, allocators, site->allocator);
}
