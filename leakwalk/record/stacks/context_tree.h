/* Finds the context of a stack, and adds it if it is new. The caller holds the recorder's lock.
 *
 * Recursion can make stacks without end, so the tree is bounded. Once it is full, a stack that is
 * not in it keeps only its innermost calls, under CONTEXT_CUT. */
#pragma once

#include "core/model/contexts.h"

void contexts_init(unsigned limit);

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
enum { CONTEXT_CALLS_KEPT = 12, CUT_TIERS = 3 };

typedef struct {
    unsigned calls, limit;
} CutTier;

/* The ways to cut a stack, to be tried in turn. Shorter stacks may use more of a reserve beyond the
 * tree's limit. Those of one call need no limit, because the program has only so many calls. */
static inline CutTier cut_tier(unsigned tier, unsigned limit)
{
    return tier == 0   ? (CutTier){CONTEXT_CALLS_KEPT, limit / 4 * 5}
           : tier == 1 ? (CutTier){4, limit / 2 * 3}
                       : (CutTier){1, ~0U};
}

/* The context for `count` calls, innermost first, whose outermost was made in `root`.
 * Never overflows: it cuts the stack instead. */
ContextId context_of_calls(ContextId root, const CallKey *calls, unsigned count);

/* Whether the bound has cut any stack. */
bool contexts_overflowed(void);

/* For a recorder that bounds its stacks itself. The first call warns. */
void contexts_note_overflow(unsigned limit);

/* Whether every context can be found from its parent. O(contexts). */
bool contexts_are_valid(void);
