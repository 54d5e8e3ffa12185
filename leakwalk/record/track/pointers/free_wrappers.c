#include "record/track/pointers/free_wrappers.h"

#include "core/blame/ranking.h"
#include "record/heap/heap.h"
#include "record/stacks/call_index.h"
#include "record/track/pointers/traces.h"

/* An array that grows has many sizes, and is made on two lines. */
enum { LEAST_KINDS = 3, MOST_SAMPLES = 12 };

/* No two of its samples have the same size, or the same stack. */
typedef struct {
    HashNode node;
    unsigned count;
    unsigned sizes[MOST_SAMPLES];
    SiteId sites[MOST_SAMPLES];
    bool is_releaser;
    unsigned judged; /* With so many samples. */
} Place;

static CachedTable places;

bool releasers_note(Addr address, const Block *freed)
{
    Place *place = CACHED_NODE(Place, places, address);
    unsigned at = 0;

    if (place->count == MOST_SAMPLES)
        return true;
    while (at < place->count && place->sizes[at] != (unsigned)freed->size &&
           place->sites[at] != freed->owner.site)
        at++;
    if (at == place->count) {
        place->sizes[at] = (unsigned)freed->size;
        place->sites[place->count++] = freed->owner.site;
    }
    return place->count > 1;
}

static bool is_releaser(Addr address)
{
    Place *place = hash_find(&places.all, address);
    HashTable lines = {0};

    if (!place || place->judged == place->count)
        return place && place->is_releaser;
    for (unsigned i = 0; i < place->count; i++)
        hash_number(&lines, (uintptr_t)ranking_label(site_by_id(place->sites[i])->context), NULL);
    place->judged = place->count;
    place->is_releaser = lines.count >= LEAST_KINDS;
    hash_destroy(&lines);
    return place->is_releaser;
}

ContextId releasers_pass(ContextId context)
{
    for (ContextId at = context; !context_is_root(at); at = context_by_id(at)->parent) {
        const Call *call = context_call(at);
        ContextId parent = context_by_id(at)->parent;

        if (call->retired || (call->key.flags & CALL_LEFT && !is_releaser(call->key.target)))
            return at;
        if (is_releaser(releasers_place_of(call->key)) && !context_is_root(parent))
            continue;
        if (at == context && !call->key.flags)
            return context;
        /* Without its callee, which would be taken to have left by a tail call. */
        return trace_child(parent,
                           call_intern((CallKey){.return_address = call->key.return_address})->id);
    }
    return context;
}
