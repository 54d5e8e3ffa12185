/* The trace of an instruction, from the shadow stack. One that is reached in few ways keeps many of
 * its callers. The more ways it has, the fewer callers tell them apart, which bounds the traces. */
#pragma once

#include "record/track/pointers/traces.h"
#include "valgrind/track/tracker.h"

typedef struct {
    HashNode node;
    const Call *call; /* The instruction, as if it made a call. */
    ULong latest_hash;
    TraceId latest;
    UShort callers, traces_made;
} TraceSite;

/* Differs between the calls that are in progress at about the same time. */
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

/* The trace of a call in some function, with the instruction by which that function has ended in
 * its place. It stays as it is unless both are known to be the same function's own lines. */
TraceId trace_at_exit(TraceId call, Addr exit);
