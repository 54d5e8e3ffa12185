#include "valgrind/track/pointers/trace_sites.h"

#include "core/blame/rules.h"
#include "core/blame/symbols.h"
#include "record/stacks/call_index.h"

enum { TRACES_AT_EACH_DEPTH = 16, FEWEST_CALLERS = 2 };

TraceSite *trace_site(CallKey key)
{
    enum { RECENT = 1024 };
    static TraceSite *recent[RECENT];
    static HashTable sites;
    TraceSite **site = &recent[(key.return_address ^ key.return_address >> 10) % RECENT];

    if (UNLIKELY(!*site || !call_matches((*site)->call, key))) {
        const Call *call = call_intern(key);

        *site = HASH_NODE(TraceSite, sites, call->id);
        (*site)->call = call;
        (*site)->callers = (*site)->callers ?: TRACE_MOST_CALLS - 2;
    }
    return *site;
}

/* Whether a call's source frames are all a standard library's, but for the `spared` last. */
static Bool is_in_library(const Call *call, UInt spared)
{
    for (SourceFrame *const *frame = symbols_of_call(call); frame[0] && frame[spared]; frame++) {
        if (!frame_has_role(*frame, ROLE_LIBRARY))
            return False;
    }
    return True;
}

/* The standard library's frames are never shown, so they do not count. */
static void keep_fewer_callers(TraceSite *site, const unsigned *calls, UInt count)
{
    UInt hidden = 0;

    while (hidden < count && is_in_library(call_by_id(calls[hidden]), 0))
        hidden++;
    site->callers = MIN(site->callers, MAX(site->callers / 2U, hidden + FEWEST_CALLERS));
}

/* `is_jump` if the site is itself the frame's later tail call. */
static TraceId add_trace(TraceSite *site, Bool is_jump, const Frame *frame, ULong hash)
{
    unsigned calls[TRACE_MOST_CALLS] = {site->call->id};
    UInt count = 1;

    for (UInt left = site->callers; left && !frame_is_sentinel(frame); left--, frame--) {
        if (later_tail_call(frame) && !is_jump)
            calls[count++] = call_intern(instruction_key(later_tail_call(frame)))->id;
        if (!frame_is_marker(frame))
            calls[count++] = call_intern(frame_key(frame))->id;
    }
    if (++site->traces_made % TRACES_AT_EACH_DEPTH == 0)
        keep_fewer_callers(site, calls, count);
    Bool is_whole = frame_is_sentinel(frame) && frame_context(frame) == CONTEXT_ROOT;
    return trace_add(hash, is_whole ? CONTEXT_ROOT : CONTEXT_CUT, calls, count);
}

/* Not trace_hash, whose multiplications would each wait for the one before. */
static inline TraceId find_trace(TraceSite *site, Bool is_jump, const Frame *top)
{
    ULong hash = (Addr)site;
    const Frame *frame = top;

    for (UInt left = site->callers; left && !frame_is_sentinel(frame); left--, frame--) {
        Addr place = frame->return_address + 31 * frame->target;

        if (UNLIKELY(frame->context >> FRAME_FLAGS_SHIFT))
            place += 1021 * later_tail_call(frame);
        hash = (hash << 23 | hash >> 41) + place * 0x9e3779b97f4a7c15ULL;
    }
    if (hash != site->latest_hash) {
        site->latest_hash = hash;
        hash = trace_hash(hash, 0);
        site->latest = trace_find(hash) ?: add_trace(site, is_jump, top, hash);
    }
    return site->latest;
}

TraceId trace_at(TraceSite *site, const Frame *top)
{
    return find_trace(site, False, top);
}

static TraceId trace_of_key(const Frame *frame, CallKey key)
{
    return frame_is_sentinel(frame) || !key.return_address
               ? 0
               : find_trace(trace_site(key), False, frame - 1);
}

TraceId trace_of_call(const Frame *frame)
{
    Addr jump = later_tail_call(frame);

    return jump ? find_trace(trace_site(instruction_key(jump)), True, frame)
                : trace_of_key(frame, frame_key(frame));
}

TraceId trace_of_caller(const Frame *frame)
{
    return trace_of_key(frame, (CallKey){.return_address = frame->return_address});
}

TraceId trace_of_allocation(ContextId context)
{
    static Table by_context;
    TraceId *trace = TABLE_REACH(TraceId, by_context, context);

    if (UNLIKELY(!*trace) && !context_is_root(context) && context_call(context)->address) {
        CallKey key = {.return_address = context_call(context)->key.return_address};

        *trace = trace_add(trace_hash(1, context), context_by_id(context)->parent,
                           &trace_site(key)->call->id, 1);
    }
    return *trace;
}
