/* A transfer says only where the stack pointer and the program counter went. From those:
 *
 * - A longjmp, or the resumption of a coroutine, goes to the instruction after a call.
 * - An exception lands with the stack pointer just above one at which a call is in progress.
 * - Anything else that loads the stack pointer starts on a new stack.
 *
 * When in doubt a stack counts as new. Its callers are then missing, which is better than wrong. */
#include "valgrind/stacks/transfers.h"

#include "core/base/text.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/arch/convention.h"
#include "valgrind/code/functions.h"
#include "valgrind/stacks/stubs.h"

/* More than any call's pushed arguments, and less than any usable stack. */
enum { LANDING_REACH = 1024 };

/* Where arguments are pushed, setjmp's can leave the stack pointer below that of a later call from
 * the same function. The stack pointer alone would then keep that call alive after a longjmp. */
typedef struct {
    HashNode node;
    Addr sp;
    SizeT depth;
} SetjmpCall;

static HashTable setjmp_calls;

static UWord setjmp_key(Addr sp, Addr return_address)
{
    return sp + 1021 * return_address;
}

void transfer_note_setjmp(const GuestStack *current)
{
    const Frame *top = current->shadow.top;
    SetjmpCall *call =
        HASH_NODE(SetjmpCall, setjmp_calls, setjmp_key(frame_sp(top), top->return_address));

    call->sp = frame_sp(top);
    call->depth = top - current->shadow.frames;
}

/* Pops the calls that a transfer has ended. */
static void unwind(ShadowStack *shadow, Transfer to)
{
    Frame *ended = shadow_frame_ended_by(shadow, to.sp, to.target);

    if (!ended) {
        const SetjmpCall *call = hash_find(&setjmp_calls, setjmp_key(to.sp, to.target));

        ended = shadow_outermost_below(shadow, to.sp);
        if (call && call->sp == to.sp && call->depth > 0)
            ended = MIN(ended, shadow->frames + call->depth);
    }
    shadow->top = ended - 1;
}

void transfer_load_sp(GuestStack *current, Addr old_sp, Addr new_sp)
{
    const Frame *top = current->shadow.top;

    if (frame_is_marker(top) ||
        (old_sp <= new_sp && new_sp < frame_sp(top) && new_sp <= current->high))
        return;
    shadow_push(&current->shadow, shadow_marker(old_sp));
}

GuestStack *transfer_switch(GuestStack *current, GuestStack *next)
{
    current->in_use = False;
    if (current != next && current->shadow.top == current->shadow.frames)
        stack_map_remove(current);
    next->in_use = True;
    use_recorder_note_stack(next->high);
    return next;
}

static Bool is_after_call(Transfer to)
{
    /* A call that never returns can be the last instruction before a function. */
    return to.kind != TRANSFER_CALL && arch_follows_call(to.target) &&
           !is_function_entry(to.target);
}

/* Whether an exception thrown on `inner` can reach `stack`. Stale keys could form a loop. */
static Bool is_outer(const GuestStack *stack, const GuestStack *inner)
{
    enum { MOST_LINKS = 1000 };

    for (Int links = 0; inner && inner != stack && links < MOST_LINKS; links++)
        inner = stack_map_get(inner->outer);
    return inner == stack;
}

static Bool is_in_context_switch(const GuestStack *current)
{
    static const HChar *const names[] = {"swapcontext", "setcontext", "__s*context", NULL};
    const HChar *name = function_at(current->shadow.top->target).name;

    return name && text_matches_any(name, names);
}

/* On ARM a local array can end exactly at the stack pointer of a call, so a coroutine that starts
 * on it must be told from an exception by other means. */
static Bool is_landing(const GuestStack *stack, const GuestStack *current, Transfer to)
{
    const Frame *call = shadow_outermost_below(&stack->shadow, to.sp);

    if (call > stack->shadow.top || to.sp - frame_sp(call) >= LANDING_REACH ||
        !is_outer(stack, current))
        return False;
    return to.kind == TRANSFER_CALL ||
           !(is_function_entry(to.target) || is_in_context_switch(current));
}

/* A switch can also resume inside the function that suspended a stack, or run another function in
 * its place. The stack of a finished coroutine is too shallow for either. */
static Bool goes_on_in_top_call(const GuestStack *stack, Transfer to)
{
    enum { LEAST_DEPTH = 32 };
    const Frame *top = stack->shadow.top;

    if (to.sp > frame_sp(top) || to.sp + LEAST_DEPTH > stack->high)
        return False;
    if (to.kind == TRANSFER_CALL)
        return True;
    if (to.sp + ARCH_CALL_BYTES > frame_sp(top))
        return False;
    return !is_function_entry(to.target) ||
           (to.sp + ARCH_CALL_BYTES == frame_sp(top) &&
            convention_return_address(VG_(get_running_tid)()) == top->return_address);
}

typedef enum { STARTS_ANOTHER, ENDS_CALLS, KEEPS_CALLS } Continuation;

/* What a loaded stack pointer means when it lies in a stack's live part. If it starts another
 * stack, the record is stale or the new stack is a local array on this one. */
static Continuation continuation(const GuestStack *stack, const GuestStack *current, Transfer to)
{
    if (stack->in_use && stack != current)
        return STARTS_ANOTHER;
    if (shadow_frame_ended_by(&stack->shadow, to.sp, to.target))
        return ENDS_CALLS;
    if (to.sp >= stack->high)
        return STARTS_ANOTHER;
    if (is_after_call(to) || is_landing(stack, current, to))
        return ENDS_CALLS;
    return goes_on_in_top_call(stack, to) ? KEEPS_CALLS : STARTS_ANOTHER;
}

/* alloca can load the stack pointer too. Only a thread's own stack has known bounds. */
static Bool grows_stack(const GuestStack *current, Addr sp)
{
    ThreadId thread = VG_(get_running_tid)();
    Addr last = VG_(thread_get_stack_max)(thread);
    const NSegment *memory = VG_(am_find_nsegment)(current->high);

    if (sp > current->low)
        return False;
    if (current->low - sp < LANDING_REACH)
        return True;
    return !current->host && memory && !memory->isCH && current->high <= last + 1 &&
           last - sp < VG_(thread_get_stack_size)(thread);
}

static GuestStack *start_stack(GuestStack *current, Transfer to)
{
    /* A function called on another stack has true callers. A coroutine has none. */
    Bool is_called = to.kind == TRANSFER_CALL;
    GuestStack *fresh =
        stack_map_add(to.sp, is_called ? shadow_context(current->shadow.top) : CONTEXT_ROOT);

    if (is_called)
        fresh->outer = current->high;
    else
        shadow_push(&fresh->shadow, (Frame){.sp = to.sp + ARCH_CALL_BYTES, .target = to.target});
    return transfer_switch(current, fresh);
}

static GuestStack *resume(GuestStack *current, GuestStack *stack, Transfer to)
{
    unwind(&stack->shadow, to);
    return transfer_switch(current, stack);
}

static GuestStack *settle_loaded(GuestStack *current, Transfer to)
{
    Addr former_sp = (current->shadow.top--)->target;

    stack_map_set_low(current, MIN(former_sp, frame_sp(current->shadow.top)));
    for (GuestStack *stack = stack_map_find(to.sp); stack; stack = stack_map_get(stack->host)) {
        Continuation how = continuation(stack, current, to);

        if (how != STARTS_ANOTHER)
            return how == ENDS_CALLS ? resume(current, stack, to) : transfer_switch(current, stack);
    }
    return grows_stack(current, to.sp) ? current : start_stack(current, to);
}

GuestStack *transfer_settle(GuestStack *current, Transfer to)
{
    Frame *top = current->shadow.top;

    if (frame_is_marker(top))
        return settle_loaded(current, to);
    if (shadow_frame_ended_by(&current->shadow, to.sp, to.target))
        return resume(current, current, to);

    /* A function that was called on another stack goes back through its frame pointer. */
    current->low = MIN(frame_sp(top), current->high);
    GuestStack *other = stack_map_find(to.sp);
    if (other && !other->in_use && shadow_frame_ended_by(&other->shadow, to.sp, to.target))
        return resume(current, other, to);

    /* On ARM a function's entry has the stack pointer of its return. */
    if (to.sp > frame_sp(top) || (to.sp == frame_sp(top) && !is_function_entry(to.target)))
        return resume(current, current, to);

    /* The return was a jump, which is how lazy binding ends on x86. */
    if (stub_around(top->target).end)
        top->target = to.target;
    return current;
}
