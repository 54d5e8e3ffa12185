#include "stacks/contexts.h"

Table all_contexts;

static struct {
    ContextId *buckets;
    UInt bucket_bits;
    UInt limit;
    Bool overflowed;
} tree;

static ContextId *bucket_for(ContextId parent, CallKey key)
{
    UInt mixed = (UInt)key.return_address + (UInt)key.target * 0x85ebca6bU + parent * 0xc2b2ae35U;

    return &tree.buckets[(mixed ^ mixed >> 15) * 0x9e3779b1U >> (32 - tree.bucket_bits)];
}

static void add_to_bucket(ContextId id)
{
    Context *context = context_by_id(id);
    ContextId *bucket = bucket_for(context->parent, context_call(id)->key);

    context->next_in_bucket = *bucket;
    *bucket = id;
}

static void rebuild_buckets(UInt bits)
{
    VG_(free)(tree.buckets);
    tree.bucket_bits = bits;
    tree.buckets = NEW_ZEROED(ContextId, 1U << bits);
    for (ContextId id = CONTEXT_FIRST_CALL; id < all_contexts.count; id++)
        add_to_bucket(id);
}

void contexts_init(UInt limit)
{
    tree.limit = limit;
    while (all_contexts.count < CONTEXT_FIRST_CALL)
        table_append(&all_contexts, sizeof(Context));
    rebuild_buckets(10);
}

static ContextId find_or_add(ContextId parent, CallKey key, UInt limit)
{
    if (parent == CONTEXT_OVERFLOW)
        return CONTEXT_OVERFLOW;

    ContextId id = *bucket_for(parent, key);
    while (id && !(context_by_id(id)->parent == parent && call_matches(context_call(id), key)))
        id = context_by_id(id)->next_in_bucket;
    if (!id) {
        if (all_contexts.count >= limit)
            return CONTEXT_OVERFLOW;
        if (all_contexts.count >> tree.bucket_bits)
            rebuild_buckets(tree.bucket_bits + 1);
        id = table_append(&all_contexts, sizeof(Context));
        *context_by_id(id) = (Context){.parent = parent, .call = call_intern(key)->id};
        add_to_bucket(id);
    }
    context_by_id(parent)->latest_child = id;
    return id;
}

ContextId context_find_child(ContextId parent, CallKey key)
{
    return find_or_add(parent, key, tree.limit);
}

static ContextId extend(ContextId context, const CallKey *calls, UInt count, UInt limit)
{
    while (count > 0)
        context = find_or_add(context, calls[--count], limit);
    return context;
}

/* Shorter stacks may use more of a reserve beyond the limit. Stacks of one call need no limit,
 * because the program has only so many calls. */
ContextId context_of_calls(ContextId root, const CallKey *calls, UInt count)
{
    ContextId context = extend(root, calls, count, tree.limit);

    if (context != CONTEXT_OVERFLOW)
        return context;
    if (!tree.overflowed) {
        tree.overflowed = True;
        VG_(umsg)("Warning: the program has more than %'u calling contexts. New stacks now keep\n"
                  "at most their %d innermost calls. Raise --max-contexts to keep them whole.\n",
                  tree.limit, CONTEXT_CALLS_KEPT);
    }
    context = extend(CONTEXT_CUT, calls, MIN(count, CONTEXT_CALLS_KEPT), tree.limit / 4 * 5);
    if (context == CONTEXT_OVERFLOW)
        context = extend(CONTEXT_CUT, calls, MIN(count, 4), tree.limit / 2 * 3);
    if (context == CONTEXT_OVERFLOW)
        context = extend(CONTEXT_CUT, calls, MIN(count, 1), ~0U);
    return context;
}

Bool contexts_overflowed(void)
{
    return tree.overflowed;
}
