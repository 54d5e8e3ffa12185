/* The context tree: each distinct call stack, stored once, outermost call at the root.
 * Nodes are never removed: an id is good for the whole run.
 *
 * Recursion can make stacks without end, so the tree is bounded. Once it is full, a stack that is
 * not in it keeps only its innermost calls, under CONTEXT_CUT. */
#pragma once

#include "stacks/calls.h"

typedef UInt ContextId;

enum {
    CONTEXT_UNKNOWN,  /* Not looked up yet. */
    CONTEXT_OVERFLOW, /* Looked up, but the tree had no room. */
    /* The roots, which hold no call. */
    CONTEXT_ROOT,     /* Of whole stacks. */
    CONTEXT_CUT,      /* Of stacks whose outer calls are not known. */
    CONTEXT_START_UP, /* Of memory that was there before the first instruction. */
    CONTEXT_CHUNK,    /* Of memory that another allocator hands out in pieces. */
    CONTEXT_FIRST_CALL,
};

typedef struct {
    ContextId parent;
    UInt call;
    ContextId latest_child; /* Tried first, and usually right. */
    ContextId next_sibling; /* In a ring, or 0 if the parent has too many children for one. */
    UInt site;              /* The profile's record for this stack, or 0. */
} Context;

extern Table all_contexts;

void contexts_init(UInt limit);

static inline Context *context_by_id(ContextId id)
{
    return TABLE_AT(Context, all_contexts, id);
}

static inline Bool context_is_root(ContextId id)
{
    return id < CONTEXT_FIRST_CALL;
}

static inline const Call *context_call(ContextId id)
{
    return call_by_id(context_by_id(id)->call);
}

ContextId context_find_child(ContextId parent, CallKey key);

/* The context for a call made in `parent`, or CONTEXT_OVERFLOW. Expected O(1). */
static inline ContextId context_child(ContextId parent, CallKey key)
{
    ContextId latest = context_by_id(parent)->latest_child;

    if (LIKELY(latest && call_matches(context_call(latest), key)))
        return latest;
    return context_find_child(parent, key);
}

/* How many calls a stack keeps when the tree is full. */
enum { CONTEXT_CALLS_KEPT = 12 };

/* The context for `count` calls, innermost first, whose outermost was made in `root`.
 * Never overflows: it cuts the stack instead. */
ContextId context_of_calls(ContextId root, const CallKey *calls, UInt count);

/* Whether the bound has cut any stack. */
Bool contexts_overflowed(void);
