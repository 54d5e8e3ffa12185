/* Makes traces from the shadow stack. A *trace site* is an instruction that has traces. The more of
 * them it has made, the fewer callers its next ones keep, which bounds their number. */
#pragma once

#include "record/track/pointers/traces.h"
#include "valgrind/track/tracker.h"

typedef struct {
    HashNode node;
    const Call *call; /* The instruction, as if it made a call. */
    ULong latest_hash;
    TraceId latest;
    UShort callers, traces_made;
    Bool finds_dangling; /* It is a store, and has overwritten a pointer to a freed block. */
} TraceSite;

/* A cheap identity for the running call. It differs from those of its callers and callees. */
static inline Addr call_in_progress(const Frame *top)
{
    return (top->sp + 1) / 2 + top->return_address;
}

/* It lasts for the whole run. Expected O(1). */
TraceSite *trace_site(CallKey key);

/* `top` is the call of the function that the site is in. O(callers that it keeps). */
TraceId trace_at(TraceSite *site, const Frame *top);

/* The trace of the call that made a frame, or 0 if the frame is none. The second leaves out a
 * callee that has left by a tail call. */
TraceId trace_of_call(const Frame *frame);
TraceId trace_of_caller(const Frame *frame);

/* The trace of the call that allocates in a context, or 0. */
TraceId trace_of_allocation(ContextId context);
