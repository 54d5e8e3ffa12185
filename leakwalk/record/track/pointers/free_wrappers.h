/* Finds wrappers of free, such as xfree or g_free. A wrapper cannot know what a block points at, so
 * its caller is blamed for what the free loses. A call is a wrapper's if it has freed blocks of
 * several sizes, from several allocating lines. The caller holds the recorder's lock. */
#pragma once

#include "core/model/contexts.h"
#include "record/blocks/block.h"

/* The key has the callee too: a container that calls each element's destructor is no wrapper. */
static inline Addr free_wrappers_key(CallKey call)
{
    return call.return_address + 1021 * call.target;
}

/* Takes such a key, or the address of a tail call. True if the call may be in a wrapper, so that
 * the next call out must be noted too. Expected O(1). */
bool free_wrappers_note(Addr free_call, const Block *freed);

/* Whether that call has freed blocks of two sizes, from two sites. */
bool free_wrappers_has_freed_others(Addr free_call);

/* The stack of a free, without the wrappers on its top. */
ContextId free_wrappers_skip(ContextId context);
