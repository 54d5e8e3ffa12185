#include "core/blame/pool_frames.h"

#include "core/model/pools.h"

/* A wrapper reaches malloc by a few calls, which may have no names or be the program's own. */
ContextId pool_frames_end(ContextId context)
{
    enum { MOST_CALLS_BETWEEN = 4 };
    ContextId end = 0;

    for (unsigned left = MOST_CALLS_BETWEEN; left-- > 0 && !context_is_root(context);
         context = context_by_id(context)->parent) {
        if (context_call(context)->pool_marks) {
            end = context;
            left = MOST_CALLS_BETWEEN;
        }
    }
    return end;
}

/* A parent has a smaller id. */
bool pool_frames_include(ContextId end, ContextId next, const SourceFrame *frame)
{
    if (!end || next != context_by_id(end)->parent)
        return end && next >= end;
    const Call *call = context_call(end);
    return (call->pool_marks & MARK_MADE_BY_WRAPPER) || frame->address == call->key.target;
}
