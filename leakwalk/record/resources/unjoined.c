#include "record/resources/unjoined.h"

#include "core/base/tree.h"

typedef struct {
    TreeNode node;
    SiteId site;
    bool has_ended;
} Joinable;

static Tree joinable;

void unjoined_forget(Addr first, Addr last)
{
    for (Joinable *one; (one = tree_at_or_above(&joinable, first)) && one->node.key <= last;) {
        if (one->has_ended)
            resource_remove(RESOURCE_THREADS, one->site, 1);
        tree_remove(&joinable, &one->node);
        platform_release(one);
    }
}

void unjoined_note_start(Addr key, ContextId creator)
{
    Joinable *thread = NEW(Joinable);

    unjoined_forget(key, key);
    *thread = (Joinable){.node.key = key, .site = resource_site(RESOURCE_THREADS, creator)};
    tree_add(&joinable, &thread->node);
}

void unjoined_note_end(Addr key)
{
    Joinable *thread = tree_at_or_above(&joinable, key);

    if (thread && thread->node.key == key && !thread->has_ended) {
        thread->has_ended = true;
        resource_add(RESOURCE_THREADS, thread->site, 1);
    }
}

/* Control blocks are on their threads' stacks, and so are further apart than this. */
void unjoined_note_claim(Addr handle)
{
    enum { CONTROL_BLOCK_BYTES = 2048 };

    unjoined_forget(handle, handle + CONTROL_BLOCK_BYTES - 1);
}
