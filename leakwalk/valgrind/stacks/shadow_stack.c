#include "valgrind/stacks/shadow_stack.h"

void shadow_init(ShadowStack *stack, ContextId base)
{
    enum { FIRST_CAPACITY = 16 }; /* Small, since there may be a million coroutines. */

    stack->top = stack->frames = NEW_ZEROED(Frame, FIRST_CAPACITY);
    stack->end = stack->frames + FIRST_CAPACITY;
    *stack->top = (Frame){.sp = ~(Addr)0, .context = base};
}

void shadow_destroy(ShadowStack *stack)
{
    VG_(free)(stack->frames);
}

void shadow_reserve(ShadowStack *stack)
{
    SizeT depth = stack->top - stack->frames;
    SizeT capacity = 2 * (stack->end - stack->frames);

    if (stack->top + 1 < stack->end)
        return;
    stack->frames = VG_(realloc)("Frame", stack->frames, capacity * sizeof(Frame));
    stack->top = stack->frames + depth;
    stack->end = stack->frames + capacity;
}

void shadow_push(ShadowStack *stack, Frame frame)
{
    *++stack->top = frame;
    shadow_reserve(stack);
}

Frame *shadow_frame_ended_by(const ShadowStack *stack, Addr sp, Addr target)
{
    for (Frame *frame = stack->top; frame > stack->frames && frame->sp <= sp; frame--) {
        if ((frame->sp == sp || frame_is_watched(frame, sp)) && frame->return_address == target)
            return frame;
    }
    return NULL;
}

Frame *shadow_outermost_below(const ShadowStack *stack, Addr sp)
{
    Frame *frame = stack->top;

    while (frame > stack->frames && frame->sp <= sp)
        frame--;
    return frame + 1;
}

static ContextId innermost_calls(const Frame *frame, const CallKey *innermost)
{
    CallKey calls[CONTEXT_CALLS_KEPT];
    UInt count = 0;

    if (innermost)
        calls[count++] = *innermost;
    for (; count < COUNT_OF(calls) && !frame_is_sentinel(frame); frame--) {
        if (!frame_is_marker(frame))
            calls[count++] = frame_key(frame);
    }
    return context_of_calls(CONTEXT_OVERFLOW, calls, count);
}

/* Caches a recent step from a context to its child. A lookup in the tree takes several dependent
 * loads, and a program that keeps changing its path needs many for each allocation. */
typedef struct {
    const Call *call;
    ContextId parent, child;
} Shortcut;

static inline ContextId child_of(ContextId parent, CallKey key)
{
    enum { BITS = 13 };
    static Shortcut shortcuts[1 << BITS];
    Shortcut *shortcut =
        &shortcuts[(3 * parent + ((UInt)key.return_address * 0x9e3779b1U >> 22)) % (1 << BITS)];

    if (LIKELY(shortcut->parent == parent && call_matches(shortcut->call, key)))
        return shortcut->child;
    ContextId child = context_child(parent, key);
    if (child != CONTEXT_OVERFLOW)
        *shortcut = (Shortcut){context_call(child), parent, child};
    return child;
}

ContextId shadow_find_context(Frame *top, const CallKey *innermost)
{
    Frame *frame = top;

    while (frame_context(frame) == CONTEXT_UNKNOWN)
        frame--;
    ContextId context = frame_context(frame);
    while (frame++ < top) {
        if (LIKELY(!frame_is_marker(frame)))
            context = child_of(context, frame_key(frame));
        frame->context |= context;
    }
    if (innermost)
        context = child_of(context, *innermost);
    return LIKELY(context != CONTEXT_OVERFLOW) ? context : innermost_calls(top, innermost);
}
