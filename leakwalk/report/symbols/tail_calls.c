/* Whether a call's callee has left depends on the call that comes next, so one context of the run
 * can become several. */
#include "report/profile/tail_calls.h"

#include "report/symbols/tail_jumps.h"

typedef struct {
    VgHashNode node;
    UInt first, second, result;
    Bool is_known;
} Memo;

typedef struct {
    VgHashTable *calls, *contexts;
    ContextId *new_parent; /* By context of the run; CONTEXT_UNKNOWN until it is needed. */
} Restorer;

static Word compare_memos(const void *first, const void *second)
{
    const Memo *one = first;
    const Memo *other = second;

    return one->first != other->first || one->second != other->second;
}

static Memo *memo_for(VgHashTable *memos, UInt first, UInt second)
{
    Memo wanted = {.node.key = (UWord)first * 1000003 + second, .first = first, .second = second};

    return HASH_NODE_LIKE(Memo, memos, wanted, compare_memos);
}

static UInt call_before(Restorer *restorer, const Call *call, const Call *inner)
{
    if (!call->has_unnamed_callee)
        return call->id;
    Memo *memo = memo_for(restorer->calls, call->id, inner ? inner->id : ~0U);
    if (!memo->is_known) {
        Call left = *call;

        memo->is_known = True;
        memo->result = call->id;
        if ((left.key.target = tail_jump_between(call, inner))) {
            left.key.flags |= CALL_LEFT;
            memo->result = left.id = table_append(&all_calls, sizeof left);
            *call_by_id(left.id) = left;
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
    Memo *memo = memo_for(restorer->contexts, wanted.parent, wanted.call);
    if (!memo->is_known) {
        memo->is_known = True;
        memo->result = table_append(&all_contexts, sizeof wanted);
        *context_by_id(memo->result) = wanted;
    }
    return memo->result;
}

static void restore(Restorer *restorer, ContextId *site)
{
    g_autoptr(GArray) path = NEW_ARRAY(ContextId);

    for (ContextId id = *site; !context_is_root(id) && !restorer->new_parent[id];
         id = context_by_id(id)->parent)
        g_array_append_val(path, id);
    for (guint i = path->len; i-- > 0;) {
        ContextId id = g_array_index(path, ContextId, i);

        restorer->new_parent[id] =
            context_before(restorer, context_by_id(id)->parent, context_call(id));
    }
    *site = context_before(restorer, *site, NULL);
}

static void restore_usage(Restorer *restorer, const XArray *usage)
{
    for (Word i = 0; i < array_size(usage); i++)
        restore(restorer, &ARRAY_AT(Share, usage, i)->context);
}

static void restore_link(Restorer *restorer, const ChainLink *link)
{
    for (Word i = 0; i < array_size(link->contexts); i++)
        restore(restorer, ARRAY_AT(ContextId, link->contexts, i));
}

void profile_restore_tail_calls(Profile *profile)
{
    g_autofree ContextId *new_parent = g_new0(ContextId, all_contexts.count);
    Restorer restorer = {VG_(HT_construct)("calls"), VG_(HT_construct)("contexts"), new_parent};

    for (UInt measure = 0; measure < REPORT_MEASURES; measure++)
        restore_usage(&restorer, profile->measures[measure]);
    restore_usage(&restorer, ARRAY_AT(Snapshot, profile->snapshots, 0)->detail->changes);
    for (Word i = 0; i < array_size(profile->holdings.chains); i++) {
        Chain *chain = ARRAY_AT(Chain, profile->holdings.chains, i);

        restore_link(&restorer, &chain->held);
        for (Word link = 0; link < array_size(chain->links); link++)
            restore_link(&restorer, ARRAY_AT(ChainLink, chain->links, link));
        if (chain->has_root)
            restore(&restorer, &chain->root.context);
    }
    VG_(HT_destruct)(restorer.calls, g_free);
    VG_(HT_destruct)(restorer.contexts, g_free);
}
