#include "valgrind/watch/wrapper_finder.h"

#include "record/heap/heap.h"
#include "valgrind/arch/arch.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/scripts.h"
#include "valgrind/watch/arguments.h"
#include "valgrind/watch/wrapper_candidates.h"

enum { MOST_CANDIDATES = 2 }; /* A frame is one function's, or two after a tail call. */

/* A call that is being watched. */
typedef struct {
    HashNode node; /* Keyed by its frame's stack pointer. */
    ContextId context;
    Candidate *candidates[MOST_CANDIDATES]; /* Innermost first. The second can be NULL. */
    Block block;
} WatchedCall;

static HashTable watched_calls;

static void on_return(Addr sp);

/* Also has the block's site report the later blocks that would tell more. */
static Interest interest_in(const Candidate *candidate, const Block *block)
{
    Interest interest = candidate ? candidate_interest(candidate, block->size) : CANDIDATE_SETTLED;
    Site *site = site_by_id(block->owner.site);

    if (interest == CANDIDATE_WANTED)
        site->probe = PROBE_ANY_SIZE;
    else if (interest == CANDIDATE_WAITING && !site->probe)
        site->probe = probe_for_other_than(block->size);
    return interest;
}

/* Only a call's latest block is followed. A wrapper allocates once from one place. */
static void watch(Frame *frame, WatchedCall call)
{
    WatchedCall *stored = hash_find(&watched_calls, call.node.key);

    if (stored && frame_is_watched(frame, call.node.key) && stored->context == call.context &&
        stored->candidates[0] == call.candidates[0]) {
        candidate_clear(call.candidates[0]);
        return;
    }
    for (UInt i = 0; i < MOST_CANDIDATES && call.candidates[i]; i++)
        candidate_count_call(call.candidates[i]);
    if (recorder_watch(frame, on_return))
        *HASH_NODE(WatchedCall, watched_calls, call.node.key) = call;
}

/* The block comes out of a context's innermost call, which the function of `frame` has made. */
static void follow_upwards(const Block *block, ContextId context, Frame *frame)
{
    enum { DEEPEST = 16 };

    for (UInt depth = 0; depth < DEEPEST; depth++, frame--) {
        Candidate *caller = candidate_calling(context);

        context = context_by_id(context)->parent;
        if (!caller || frame_is_marker(frame) || frame_is_sentinel(frame) ||
            frame->return_address != context_call(context)->key.return_address)
            return;
        Candidate *left = candidate_left_from(context, False);
        Interest inner = interest_in(caller, block);
        if (inner == CANDIDATE_CLEARED)
            return;
        Interest outer = interest_in(left, block);
        if (inner == CANDIDATE_WANTED || outer == CANDIDATE_WANTED) {
            watch(frame, (WatchedCall){{frame_sp(frame)}, context, {caller, left}, *block});
            return;
        }
        if (outer == CANDIDATE_CLEARED)
            return;
    }
}

static Bool passes_on(Candidate *candidate, const Block *block, Return call)
{
    Interest interest = interest_in(candidate, block);

    return interest == CANDIDATE_WANTED ? candidate_judge(candidate, block, call)
                                        : interest != CANDIDATE_CLEARED;
}

/* A call that longjmp ended leaves its record, which a later call with the same sp may find. */
static void on_return(Addr sp)
{
    WatchedCall *call = watched_calls.count ? hash_find(&watched_calls, sp) : NULL;
    Frame *top = running_state->tool.top;

    if (!call)
        return;
    Return returned = {call->context, sp, *register_at(running_state, ARCH_RESULT)};
    hash_remove(&watched_calls, call);
    if (top[1].return_address == context_call(call->context)->key.return_address &&
        passes_on(call->candidates[0], &call->block, returned) &&
        passes_on(call->candidates[1], &call->block, returned))
        follow_upwards(&call->block, call->context, top);
    platform_release(call);
}

/* Our allocator's call is still on top. A watched one's has just returned, and a client request is
 * no call at all. */
static void on_probe(const Block *block)
{
    Site *site = site_by_id(block->owner.site);
    ContextId context = site->context;
    Frame *frame = recorder_top(VG_(get_running_tid)());

    site->probe = 0;
    if (context_is_root(context))
        return;
    /* Beneath a script, an extension's wrappers are followed through the C stack alone. */
    if (scripts_stacks && frame->return_address &&
        frame->return_address == context_call(context)->key.return_address)
        context = shadow_context(frame);
    if (frame_context(frame) == context && !frame_is_sentinel(frame))
        frame--;
    if (frame_context(frame) != context_by_id(context)->parent)
        return;
    Candidate *left = candidate_left_from(context, True);
    if (interest_in(left, block) == CANDIDATE_WANTED)
        candidate_count_call(left);
    if (passes_on(left, block, (Return){context, frame_sp(frame + 1), block->start}))
        follow_upwards(block, context, frame);
}

void wrapper_finder_start(void)
{
    heap_state.on_probe = on_probe;
}

IRSB *wrapper_finder_instrument(Addr code_address, IRSB *original)
{
    return heap_state.on_probe ? arguments_instrument(code_address, original) : original;
}
