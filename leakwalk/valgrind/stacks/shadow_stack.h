/* A shadow stack: the calls in progress on one of the program's stacks.
 *
 * frames[0] is a sentinel that nothing pops, and its context is always known. Generated code pushes
 * and pops the other frames inline. */
#pragma once

#include "record/stacks/context_tree.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct Frame {
    Addr return_address;
    Addr sp; /* The caller's stack pointer, as it is again after the return. See frame_sp. */
    Addr target;
    UWord context; /* Cached by the first allocation under this call, below the call's flags. */
    /* For --track: see valgrind/track/paths.h. The second is as it was at the first tail call. */
    ULong branches, branches_before_leaving;
} Frame;

#define FRAME_FLAGS_SHIFT 30
#define FRAME_SIGNAL ((UWord)CALL_SIGNAL << FRAME_FLAGS_SHIFT)
#define FRAME_LEFT ((UWord)CALL_LEFT << FRAME_FLAGS_SHIFT)

static inline ContextId frame_context(const Frame *frame)
{
    return frame->context & ((1U << FRAME_FLAGS_SHIFT) - 1);
}

static inline CallKey frame_key(const Frame *frame)
{
    return (CallKey){frame->return_address, frame->target, frame->context >> FRAME_FLAGS_SHIFT};
}

typedef struct {
    Frame *frames, *top, *end;
} ShadowStack;

void shadow_init(ShadowStack *stack, ContextId base);
void shadow_destroy(ShadowStack *stack);

/* Leaves room for one more frame, which is what generated code relies on. Moves the frames. */
void shadow_reserve(ShadowStack *stack);
void shadow_push(ShadowStack *stack, Frame frame);

/* A marker on top says that the stack pointer was loaded with a value which may be on another
 * stack, and that the next call, jump or return must decide. Its stack pointer of 0 fails every
 * inline check. */
static inline Frame shadow_marker(Addr former_sp)
{
    return (Frame){.target = former_sp};
}

static inline Bool frame_is_marker(const Frame *frame)
{
    return frame->sp == 0;
}

static inline Bool frame_is_sentinel(const Frame *frame)
{
    return frame->sp == ~(Addr)0;
}

/* A frame whose return is watched has its stack pointer one too low, which fails the inline check.
 */
static inline Bool frame_is_watched(const Frame *frame, Addr sp)
{
    return frame->sp == sp - 1;
}

/* Any frame can be watched, so this is the way to read its stack pointer. */
static inline Addr frame_sp(const Frame *frame)
{
    return frame_is_sentinel(frame) ? frame->sp : ROUND_UP(frame->sp, 2);
}

/* The value for ToolRegisters.limit. */
static inline Frame *shadow_limit(const ShadowStack *stack)
{
    return frame_is_marker(stack->top) ? NULL : stack->end - 1;
}

/* The frame that a jump to `target` with this stack pointer returns from, or NULL. */
Frame *shadow_frame_ended_by(const ShadowStack *stack, Addr sp, Addr target);

/* The outermost call made at or below `sp`, or top + 1. Both cost the frames that they pass. */
Frame *shadow_outermost_below(const ShadowStack *stack, Addr sp);

/* `innermost`, if not NULL, is one more call on top. */
ContextId shadow_find_context(Frame *top, const CallKey *innermost);

/* Frames keep their context, so only calls made since the last allocation cost anything. */
static inline ContextId shadow_context(Frame *top)
{
    if (LIKELY(frame_context(top) >= CONTEXT_ROOT))
        return frame_context(top);
    return shadow_find_context(top, NULL);
}
