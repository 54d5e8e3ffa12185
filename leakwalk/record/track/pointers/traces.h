/* A *trace* is the call stack of a tracked event. A program stores pointers on far more paths than
 * it allocates on, so traces stay out of the context tree until a walk asks for one. The caller
 * holds the recorder's lock. */
#pragma once

#include "core/model/contexts.h"

/* 0 for none. */
typedef unsigned TraceId;
enum { TRACE_BITS = 25, TRACE_MOST_CALLS = 24 };

/* The caller names each trace by a hash of whatever makes it distinct. 0 if it is not there. */
TraceId trace_find(ULong hash);

/* Takes the ids of `count` calls, innermost first, of which the outermost was made in `outer`.
 * Gives 0 once there are too many. */
TraceId trace_add(ULong hash, ContextId outer, const unsigned *calls, unsigned count);

/* The innermost. */
const Call *trace_call(TraceId trace);

/* CONTEXT_UNKNOWN for no trace. O(1) after the first time. */
ContextId trace_context(TraceId trace);

/* A context's child. Unlike the context tree, it finds a call whose code has been unloaded. */
ContextId trace_child(ContextId parent, unsigned call);

static inline ULong trace_hash(ULong hash, Addr word)
{
    hash = (hash + word) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}
