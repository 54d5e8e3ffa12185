#include "valgrind/stacks/capture.h"

#include "valgrind/arch/convention.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/verifier.h"
#include "valgrind/stacks/walkers.h"

CaptureOptions capture_options;

static ContextId walk_from(WalkStart start)
{
    static Walk walk;
    UInt most = MIN(capture_options.depth, WALK_MOST_CALLS);

    if (capture_options.mode == CAPTURE_FP)
        walk_frame_pointers(start, most, &walk);
    else
        walk_unwind_tables(start, most, &walk);
    return context_of_calls(walk.whole ? CONTEXT_ROOT : CONTEXT_CUT, walk.calls, walk.count);
}

static WalkStart start_at_caller(ThreadId thread)
{
    return (WalkStart){thread, convention_return_address(thread),
                       VG_(get_SP)(thread) + ARCH_CALL_BYTES};
}

ContextId capture_caller_slowly(void)
{
    ThreadId thread = VG_(get_running_tid)();

    if (capture_options.mode != CAPTURE_SHADOW)
        return walk_from(start_at_caller(thread));
    if (capture_options.verify)
        verifier_check(shadow_context(running_state->tool.top), start_at_caller(thread));
    return scripts_context(thread, NULL) ?: shadow_context(running_state->tool.top);
}

ContextId capture_thread(ThreadId thread)
{
    CallKey here = {.return_address = arch_return_address_for(VG_(get_IP)(thread))};

    if (capture_options.mode != CAPTURE_SHADOW)
        return walk_from((WalkStart){thread, here.return_address, VG_(get_SP)(thread)});
    return scripts_context(thread, &here) ?: shadow_find_context(recorder_top(thread), &here);
}
