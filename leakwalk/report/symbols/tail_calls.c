/* Whether a call's callee has left depends on the call that comes next, so one context of the run
 * can become several. */
#include "report/symbols/tail_calls.h"

#include "core/blame/wrappers.h"
#include "report/host/host.h"
#include "report/symbols/tail_jumps.h"

typedef struct {
    HashNode node;
    unsigned first, second, result;
    bool is_known;
} Memo;

typedef struct {
    HashTable calls, contexts;
    Table new_parent; /* By context of the run; CONTEXT_UNKNOWN until it is needed. */
} Restorer;

/* One for all, so that a file's graph gets the same new contexts as its measures. */
static Restorer restorer;

static ContextId *new_parent_of(ContextId id)
{
    return TABLE_REACH(ContextId, restorer.new_parent, id);
}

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

static unsigned call_before(const Call *call, const Call *inner)
{
    if (!call->has_unnamed_callee)
        return call->id;
    Memo *memo = memo_for(&restorer.calls, call->id, inner ? inner->id : ~0U);
    if (!memo->is_known) {
        Call left = *call;

        memo->is_known = true;
        memo->result = call->id;
        if ((left.key.target = tail_jump_between(call, inner))) {
            left.key.flags |= CALL_LEFT;
            memo->result = call_add(left)->id;
            if (wrappers_have_place((CodePlace){call->target_object, call->key.target}))
                wrappers_add((CodePlace){call->target_object, left.key.target});
        }
    }
    return memo->result;
}

static ContextId context_with(ContextId parent, unsigned call)
{
    Memo *memo = memo_for(&restorer.contexts, parent, call);

    if (!memo->is_known) {
        memo->is_known = true;
        memo->result = context_add(parent, call);
    }
    return memo->result;
}

/* The context's own parent must have been found. */
static ContextId context_before(ContextId id, const Call *inner)
{
    if (context_is_root(id))
        return id;
    Context wanted = {.parent = *new_parent_of(id), .call = call_before(context_call(id), inner)};
    if (wanted.parent == context_by_id(id)->parent && wanted.call == context_by_id(id)->call)
        return id;
    return context_with(wanted.parent, wanted.call);
}

static void restore(ContextId *site)
{
    g_autoptr(Array) path = NEW_ARRAY(ContextId);

    for (ContextId id = *site; !context_is_root(id) && !*new_parent_of(id);
         id = context_by_id(id)->parent)
        array_add(path, &id);
    for (guint i = path->count; i-- > 0;) {
        ContextId id = *ARRAY_AT(ContextId, path, i);

        *new_parent_of(id) = context_before(context_by_id(id)->parent, context_call(id));
    }
    *site = context_before(*site, NULL);
}

static void restore_usage(const Array *usage)
{
    for (size_t i = 0; i < array_size(usage); i++)
        restore(&ARRAY_AT(Share, usage, i)->context);
}

/* Each snapshot holds its changes since the one before, which comes first. */
static void restore_snapshots(const Array *snapshots)
{
    const PackedUsage *old_before = NULL;
    const PackedUsage *before = NULL;

    for (size_t i = 0; i < array_size(snapshots); i++) {
        Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);
        const PackedUsage *old = snapshot->usage;

        if (!old)
            continue;
        g_autoptr(Array) changes = usage_changes(old, old_before);
        restore_usage(changes);
        before = snapshot->usage = usage_pack_all(changes, before);
        old_before = old;
    }
}

static void restore_history(History *history)
{
    const PackedUsage *old_before = NULL;

    for (Sample *one = history->samples; one < history->samples + history->count; one++) {
        g_autoptr(Array) changes = usage_changes(one->usage, old_before);

        restore_usage(changes);
        old_before = one->usage;
        one->usage = usage_pack_all(changes, one > history->samples ? one[-1].usage : NULL);
    }
}

void profile_restore_tail_calls(ProfileFile *file)
{
    const Profile *profile = &file->profile;

    for (unsigned measure = 0; measure < MEASURES; measure++)
        restore_usage(profile->measures[measure]);
    restore_usage(profile->lost_through);
    restore_usage(profile->suppressed);
    for (size_t i = 0; i < array_size(profile->holder_notes); i++)
        restore(&ARRAY_AT(HolderNote, profile->holder_notes, i)->context);
    restore_snapshots(profile->snapshots);
    for (size_t i = 0; i < array_size(profile->use.groups); i++)
        restore(&ARRAY_AT(UseGroup, profile->use.groups, i)->share.context);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        restore_history(&file->profile.histories[resource]);
    for (size_t i = 0; i < array_size(file->chains); i++) {
        Chain *chain = ARRAY_AT(Chain, file->chains, i);

        restore_usage(chain->held.usage);
        for (size_t link = 0; link < array_size(chain->links); link++)
            restore_usage(ARRAY_AT(ChainLink, chain->links, link)->usage);
        if (chain->has_root)
            restore(&chain->root.root.context);
    }
}

/* The callee of a line that takes a reference has not left: it has been passed over. */
static void restore_note(Note *note)
{
    ContextId old = note->context;

    restore(&note->context);
    if ((note->kind == NOTE_NEVER_RELEASED || note->kind == NOTE_OTHERS_RELEASED) &&
        note->context != old)
        note->context = context_with(*new_parent_of(old), context_by_id(old)->call);
}

void graph_restore_tail_calls(Graph *graph)
{
    for (unsigned id = 0; id < graph->origins.count; id++)
        restore(&TABLE_AT(Origin, graph->origins, id)->context);
    for (NodeId root = graph->block_count; root < graph->node_count; root++)
        restore(&graph_root(graph, root)->context);
    for (unsigned edge = 0; edge < graph->stores.count; edge++)
        restore(TABLE_AT(ContextId, graph->stores, edge));
    for (unsigned note = 0; note < graph->notes.count; note++)
        restore_note(&TABLE_AT(BlockNote, graph->notes, note)->note);
}
