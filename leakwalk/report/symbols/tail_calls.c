/* Whether a call's callee has left depends on the call that comes next, so one context of the run
 * can become several. */
#include "report/symbols/tail_calls.h"

#include "report/host/host.h"
#include "report/symbols/tail_jumps.h"

typedef struct {
    HashNode node;
    unsigned first, second, result;
    bool is_known;
} Memo;

typedef struct {
    HashTable calls, contexts;
    ContextId *new_parent; /* By context of the run; CONTEXT_UNKNOWN until it is needed. */
} Restorer;

static bool memos_differ(const void *first, const void *second)
{
    const Memo *one = first;
    const Memo *other = second;

    return one->first != other->first || one->second != other->second;
}

static Memo *memo_for(HashTable *memos, unsigned first, unsigned second)
{
    Memo wanted = {
        .node.key = (uintptr_t)first * 1000003 + second, .first = first, .second = second};

    return HASH_NODE_LIKE(Memo, *memos, wanted, memos_differ);
}

static unsigned call_before(Restorer *restorer, const Call *call, const Call *inner)
{
    if (!call->has_unnamed_callee)
        return call->id;
    Memo *memo = memo_for(&restorer->calls, call->id, inner ? inner->id : ~0U);
    if (!memo->is_known) {
        Call left = *call;

        memo->is_known = true;
        memo->result = call->id;
        if ((left.key.target = tail_jump_between(call, inner))) {
            left.key.flags |= CALL_LEFT;
            memo->result = call_add(left)->id;
        }
    }
    return memo->result;
}

/* The context's own parent must have been found. */
static ContextId context_before(Restorer *restorer, ContextId id, const Call *inner)
{
    if (context_is_root(id))
        return id;
    Context wanted = {.parent = restorer->new_parent[id],
                      .call = call_before(restorer, context_call(id), inner)};
    if (wanted.parent == context_by_id(id)->parent && wanted.call == context_by_id(id)->call)
        return id;
    Memo *memo = memo_for(&restorer->contexts, wanted.parent, wanted.call);
    if (!memo->is_known) {
        memo->is_known = true;
        memo->result = context_add(wanted.parent, wanted.call);
    }
    return memo->result;
}

static void restore(Restorer *restorer, ContextId *site)
{
    g_autoptr(Array) path = NEW_ARRAY(ContextId);

    for (ContextId id = *site; !context_is_root(id) && !restorer->new_parent[id];
         id = context_by_id(id)->parent)
        array_add(path, &id);
    for (guint i = path->count; i-- > 0;) {
        ContextId id = *ARRAY_AT(ContextId, path, i);

        restorer->new_parent[id] =
            context_before(restorer, context_by_id(id)->parent, context_call(id));
    }
    *site = context_before(restorer, *site, NULL);
}

static void restore_usage(Restorer *restorer, const Array *usage)
{
    for (size_t i = 0; i < array_size(usage); i++)
        restore(restorer, &ARRAY_AT(Share, usage, i)->context);
}

/* Each snapshot holds its changes since the one before, which comes first. */
static void restore_snapshots(Restorer *restorer, const Array *snapshots)
{
    const PackedUsage *old_before = NULL;
    const PackedUsage *before = NULL;

    for (size_t i = 0; i < array_size(snapshots); i++) {
        Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);
        const PackedUsage *old = snapshot->usage;

        if (!old)
            continue;
        g_autoptr(Array) changes = usage_changes(old, old_before);
        UsagePacker packer = usage_packer(false);
        restore_usage(restorer, changes);
        for (size_t change = 0; change < array_size(changes); change++)
            usage_pack(&packer, *ARRAY_AT(Share, changes, change));
        before = snapshot->usage = usage_packed(&packer, before);
        old_before = old;
    }
}

void profile_restore_tail_calls(Profile *profile)
{
    g_autofree ContextId *new_parent = g_new0(ContextId, all_contexts.count);
    Restorer restorer = {.new_parent = new_parent};

    for (unsigned measure = 0; measure < MEASURES; measure++)
        restore_usage(&restorer, profile->measures[measure]);
    restore_snapshots(&restorer, profile->snapshots);
    for (size_t i = 0; i < array_size(profile->holdings.chains); i++) {
        Chain *chain = ARRAY_AT(Chain, profile->holdings.chains, i);

        restore_usage(&restorer, chain->held.usage);
        for (size_t link = 0; link < array_size(chain->links); link++)
            restore_usage(&restorer, ARRAY_AT(ChainLink, chain->links, link)->usage);
        if (chain->has_root)
            restore(&restorer, &chain->root.root.context);
    }
    hash_destroy(&restorer.calls);
    hash_destroy(&restorer.contexts);
}
