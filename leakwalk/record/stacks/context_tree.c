/* Most contexts have a few children, which they call in turn. Those form a ring, in which the
 * one after the latest is usually the one wanted, and a new one touches no distant memory. The
 * children of a wider context are in a hash table. */
#include "record/stacks/context_tree.h"

#include "core/base/text.h"
#include "record/stacks/call_index.h"

enum { WIDEST_RING = 6 };

static struct {
    unsigned limit;
    bool overflowed;
} tree;

/* Open addressing, at most half full. A node of a HashTable would outweigh its context. */
static struct {
    ContextId *slots;
    unsigned bits, count;
} hashed;

static unsigned first_slot(ContextId parent, CallKey key)
{
    unsigned mixed =
        (unsigned)key.return_address + (unsigned)key.target * 0x85ebca6bU + parent * 0xc2b2ae35U;

    return (mixed ^ mixed >> 15) * 0x9e3779b1U >> (32 - hashed.bits);
}

/* The slot that holds this child, or an empty one. */
static ContextId *slot_for(ContextId parent, CallKey key)
{
    for (unsigned at = first_slot(parent, key);; at++) {
        ContextId *slot = &hashed.slots[at & ((1U << hashed.bits) - 1)];

        if (!*slot ||
            (context_by_id(*slot)->parent == parent && call_matches(context_call(*slot), key)))
            return slot;
    }
}

/* A retired call matches nothing, but its context keeps a slot for when it is restored. */
static void place(ContextId id)
{
    unsigned at = first_slot(context_by_id(id)->parent, context_call(id)->key);

    while (hashed.slots[at])
        at = (at + 1) & ((1U << hashed.bits) - 1);
    hashed.slots[at] = id;
}

static void resize_hash_table(unsigned bits)
{
    ContextId *old = hashed.slots;
    unsigned old_size = old ? 1U << hashed.bits : 0;

    hashed.bits = bits;
    hashed.slots = NEW_ZEROED(ContextId, 1U << bits);
    for (unsigned at = 0; at < old_size; at++) {
        if (old[at])
            place(old[at]);
    }
    platform_release(old);
}

static void add_to_hash_table(ContextId id)
{
    if (++hashed.count >> (hashed.bits - 1))
        resize_hash_table(hashed.bits + 1);
    context_by_id(id)->next_sibling = 0;
    place(id);
}

void contexts_init(unsigned limit)
{
    tree.limit = limit;
    contexts_end();
    resize_hash_table(10);
}

static ContextId find_child(ContextId parent, CallKey key)
{
    ContextId latest = context_by_id(parent)->latest_child;
    ContextId id = latest;

    if (!latest)
        return 0;
    if (!context_by_id(latest)->next_sibling)
        return *slot_for(parent, key);
    do {
        id = context_by_id(id)->next_sibling;
        if (call_matches(context_call(id), key))
            return id;
    } while (id != latest);
    return 0;
}

static unsigned ring_size(ContextId first)
{
    unsigned size = 1;

    for (ContextId id = first; (id = context_by_id(id)->next_sibling) != first;)
        size++;
    return size;
}

static void join_siblings(ContextId id, ContextId latest)
{
    ContextId *link = &context_by_id(latest)->next_sibling;

    if (*link && ring_size(latest) < WIDEST_RING) {
        context_by_id(id)->next_sibling = *link;
        *link = id;
        return;
    }
    for (ContextId next; (next = context_by_id(latest)->next_sibling); latest = next)
        add_to_hash_table(latest);
    add_to_hash_table(id);
}

static ContextId find_or_add(ContextId parent, CallKey key, unsigned limit)
{
    if (parent == CONTEXT_OVERFLOW)
        return CONTEXT_OVERFLOW;

    ContextId *latest = &context_by_id(parent)->latest_child;
    ContextId id = find_child(parent, key);
    if (UNLIKELY(!id)) {
        if (all_contexts.count >= limit)
            return CONTEXT_OVERFLOW;
        id = context_add(parent, call_intern(key)->id);
        context_by_id(id)->next_sibling = id;
        if (*latest)
            join_siblings(id, *latest);
    }
    return *latest = id;
}

ContextId context_find_child(ContextId parent, CallKey key)
{
    return find_or_add(parent, key, tree.limit);
}

static ContextId extend(ContextId context, const CallKey *calls, unsigned count, unsigned limit)
{
    while (count > 0)
        context = find_or_add(context, calls[--count], limit);
    return context;
}

void contexts_note_overflow(unsigned limit)
{
    if (!tree.overflowed)
        print(platform_log(),
              "Warning: the program has more than %s calling contexts. New stacks now keep\n"
              "at most their %d innermost calls. Raise --max-contexts to keep them whole.\n",
              text_number(limit), CONTEXT_CALLS_KEPT);
    tree.overflowed = true;
}

ContextId context_of_calls(ContextId root, const CallKey *calls, unsigned count)
{
    ContextId context = extend(root, calls, count, tree.limit);

    for (unsigned tier = 0; context == CONTEXT_OVERFLOW && tier < CUT_TIERS; tier++) {
        CutTier cut = cut_tier(tier, tree.limit);

        contexts_note_overflow(tree.limit);
        context = extend(CONTEXT_CUT, calls, MIN(count, cut.calls), cut.limit);
    }
    return context;
}

bool contexts_overflowed(void)
{
    return tree.overflowed;
}

bool contexts_are_valid(void)
{
    for (ContextId id = CONTEXT_FIRST_CALL; id < all_contexts.count; id++) {
        ContextId parent = context_by_id(id)->parent;

        if (parent >= id ||
            (!context_call(id)->retired && find_child(parent, context_call(id)->key) != id))
            return false;
    }
    return true;
}
