/* A releaser is a wrapper of free, such as xfree or g_free. It cannot know what a block holds, so
 * the loss of that is its caller's. It is known by freeing blocks of several sizes from several
 * lines at one place. The caller holds the recorder's lock. */
#pragma once

#include "core/model/contexts.h"
#include "record/blocks/block.h"

/* A container that calls each element's own destructor is no wrapper, so the callee counts too. */
static inline Addr free_wrappers_key(CallKey call)
{
    return call.return_address + 1021 * call.target;
}

/* A place is as above, or the target of a call that has left. Gives whether it may
 * be a releaser's, so that the next place out matters too. Expected O(1). */
bool free_wrappers_note(Addr free_call, const Block *freed);

/* The stack of a free, without the releasers on its top. */
ContextId free_wrappers_skip(ContextId context);
