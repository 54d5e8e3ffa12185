#include "record/track/pointers/free_wrappers.h"

#include "core/blame/ranking.h"
#include "record/heap/heap.h"
#include "record/stacks/call_index.h"
#include "record/track/pointers/traces.h"

/* Two lines are too few: one growing array has many sizes, and is often allocated on two. */
enum { LEAST_LINES = 3, MOST_SAMPLES = 12 };

/* Samples of the blocks that one call has freed. No two have the same size, or the same site. */
typedef struct {
    HashNode node;
    unsigned count;
    unsigned sizes[MOST_SAMPLES];
    SiteId sites[MOST_SAMPLES];
    bool is_wrapper;
    unsigned judged_count; /* `count` when `is_wrapper` was worked out. */
} FreeCall;

static CachedTable free_calls;

bool free_wrappers_note(Addr key, const Block *freed)
{
    FreeCall *free_call = CACHED_NODE(FreeCall, free_calls, key);
    unsigned at = 0;

    if (free_call->count == MOST_SAMPLES)
        return true;
    while (at < free_call->count && free_call->sizes[at] != (unsigned)freed->size &&
           free_call->sites[at] != freed->owner.site)
        at++;
    if (at == free_call->count) {
        free_call->sizes[at] = (unsigned)freed->size;
        free_call->sites[free_call->count++] = freed->owner.site;
    }
    return free_call->count > 1;
}

bool free_wrappers_has_freed_others(Addr key)
{
    const FreeCall *free_call = hash_find(&free_calls.all, key);

    return free_call && free_call->count > 1;
}

static bool is_wrapper(Addr key)
{
    FreeCall *free_call = hash_find(&free_calls.all, key);
    HashTable lines = {0};

    if (!free_call || free_call->judged_count == free_call->count)
        return free_call && free_call->is_wrapper;
    for (unsigned i = 0; i < free_call->count; i++)
        hash_number(&lines, (uintptr_t)ranking_label(site_by_id(free_call->sites[i])->context),
                    NULL);
    free_call->judged_count = free_call->count;
    free_call->is_wrapper = lines.count >= LEAST_LINES;
    hash_destroy(&lines);
    return free_call->is_wrapper;
}

ContextId free_wrappers_skip(ContextId context)
{
    for (ContextId at = context; !context_is_root(at); at = context_by_id(at)->parent) {
        const Call *call = context_call(at);
        ContextId parent = context_by_id(at)->parent;

        if (call->retired || (call->key.flags & CALL_LEFT && !is_wrapper(call->key.target)))
            return at;
        if (is_wrapper(free_wrappers_key(call->key)) && !context_is_root(parent))
            continue;
        if (at == context && !call->key.flags)
            return context;
        /* Without its callee, which would be taken to have left by a tail call. */
        return trace_child(parent,
                           call_intern((CallKey){.return_address = call->key.return_address})->id);
    }
    return context;
}
