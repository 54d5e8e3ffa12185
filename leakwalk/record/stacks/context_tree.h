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
enum { CONTEXT_CALLS_KEPT = 12 };

/* The context for `count` calls, innermost first, whose outermost was made in `root`.
 * Never overflows: it cuts the stack instead. */
ContextId context_of_calls(ContextId root, const CallKey *calls, unsigned count);

/* Whether the bound has cut any stack. */
bool contexts_overflowed(void);

/* Whether every context can be found from its parent. O(contexts). */
bool contexts_are_valid(void);
