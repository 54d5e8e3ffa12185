#include "valgrind/stacks/recorder.h"

#include "valgrind/arch/arch.h"
#include "valgrind/stacks/transfers.h"

static GuestStack **stack_of_thread;
static ThreadId in_generated_code;
TailCall recorder_latest_tail_call;
static void (*return_listeners[5])(Addr sp);

void recorder_init(void)
{
    stack_of_thread = NEW_ZEROED(GuestStack *, VG_N_THREADS);
}

static GuestStack *stack_of(ThreadId thread)
{
    if (!stack_of_thread[thread])
        stack_of_thread[thread] = stack_map_add(VG_(get_SP)(thread), CONTEXT_ROOT);
    return stack_of_thread[thread];
}

/* Valgrind announces a signal before it points the thread at the handler. */
static void note_handler(ThreadId thread)
{
    Frame *top = stack_of(thread)->shadow.top;

    if (top->context == FRAME_SIGNAL && !top->target)
        top->target = VG_(get_IP)(thread);
}

void recorder_start_running(ThreadId thread)
{
    const ShadowStack *shadow = &stack_of(thread)->shadow;

    note_handler(thread);
    running_state->tool.top = shadow->top;
    running_state->tool.limit = shadow_limit(shadow);
    in_generated_code = thread;
}

GuestStack *recorder_running_stack(void)
{
    if (LIKELY(in_generated_code))
        return stack_of_thread[in_generated_code];
    return stack_of(VG_(get_running_tid)());
}

Frame *recorder_top(ThreadId thread)
{
    if (thread == in_generated_code)
        return running_state->tool.top;
    return stack_of(thread)->shadow.top;
}

void recorder_stop_running(ThreadId thread)
{
    stack_of(thread)->shadow.top = recorder_top(thread);
    in_generated_code = VG_INVALID_THREADID;
}

void recorder_signal_delivered(ThreadId thread, Int signal, Bool on_alternate_stack)
{
    GuestStack *stack = stack_of(thread);
    Frame frame = {.return_address = arch_return_address_for(VG_(get_IP)(thread)),
                   .sp = VG_(get_SP)(thread),
                   .context = FRAME_SIGNAL};

    (void)signal;
    recorder_stop_running(
        thread); /* A fault is delivered before Valgrind says that it has stopped. */
    note_handler(thread);
    if (on_alternate_stack) {
        GuestStack *interrupted = stack;
        Frame *top = interrupted->shadow.top;

        stack_map_set_low(interrupted, frame_is_marker(top) ? top->target : frame.sp);
        frame.sp = VG_(thread_get_altstack_min)(thread) + VG_(thread_get_altstack_size)(thread);
        stack = stack_of_thread[thread] = stack_map_add(frame.sp, shadow_context(top));
        stack->outer = interrupted->high;
        interrupted->in_use = False;
    }
    shadow_push(&stack->shadow, frame);
}

void recorder_signal_returned(ThreadId thread, Int signal)
{
    GuestStack *stack = stack_of(thread);
    Frame *frame = stack->shadow.top;

    (void)signal;
    while (frame > stack->shadow.frames && !(frame->context & FRAME_SIGNAL))
        frame--;
    if (frame == stack->shadow.frames)
        return;
    Bool redirected = frame->return_address != arch_return_address_for(VG_(get_IP)(thread));
    Addr former_sp = frame->sp;
    stack->shadow.top = frame - 1;

    GuestStack *interrupted = stack_map_get(stack->outer);
    if (stack->shadow.top == stack->shadow.frames && interrupted && !interrupted->in_use) {
        stack = transfer_switch(stack, interrupted);
        former_sp = stack->low;
    }
    /* A handler can edit its context, and so return anywhere. */
    if (redirected && former_sp != VG_(get_SP)(thread)) {
        transfer_load_sp(stack, former_sp, VG_(get_SP)(thread));
        if (frame_is_marker(stack->shadow.top))
            stack = transfer_settle(
                stack, (Transfer){TRANSFER_JUMP, VG_(get_SP)(thread), VG_(get_IP)(thread)});
    }
    stack_of_thread[thread] = stack;
}

void recorder_thread_ended(ThreadId thread)
{
    if (stack_of_thread[thread])
        stack_map_remove(stack_of_thread[thread]);
    stack_of_thread[thread] = NULL;
}

static GuestStack *enter_helper(void)
{
    GuestStack *stack = stack_of_thread[in_generated_code];

    stack->shadow.top = running_state->tool.top;
    return stack;
}

static void leave_helper(GuestStack *stack)
{
    stack_of_thread[in_generated_code] = stack;
    running_state->tool.top = stack->shadow.top;
    running_state->tool.limit = shadow_limit(&stack->shadow);
    if (UNLIKELY(stack->held_pointers))
        stack_map_on_frames_gone(stack, False);
}

void recorder_after_push(void)
{
    GuestStack *stack = enter_helper();
    Frame call = *stack->shadow.top--;

    if (frame_is_marker(stack->shadow.top))
        stack = transfer_settle(stack, (Transfer){TRANSFER_CALL, call.sp, call.target});
    shadow_push(&stack->shadow, call);
    leave_helper(stack);
}

void recorder_listen(void (*on_return)(Addr sp))
{
    UInt at = 0;
    while (return_listeners[at] && return_listeners[at] != on_return)
        at++;
    tl_assert(at + 1 < COUNT_OF(return_listeners));
    return_listeners[at] = on_return;
}

Addr recorder_watch(Frame *frame, void (*on_return)(Addr sp))
{
    if (frame_is_marker(frame) || frame_is_sentinel(frame) || (frame->context & FRAME_SIGNAL))
        return 0;
    recorder_listen(on_return);
    frame->sp = (frame->sp - 1) | 1;
    return frame->sp + 1;
}

Bool recorder_is_watching(ThreadId thread, Addr sp)
{
    const Frame *frame = recorder_top(thread);

    while (frame->sp < sp - 1)
        frame--;
    return frame_is_watched(frame, sp);
}

static void settle(Transfer to)
{
    Frame *top = running_state->tool.top;

    if (!frame_is_watched(top, to.sp)) {
        leave_helper(transfer_settle(enter_helper(), to));
    } else if (to.target == top->return_address || to.kind == TRANSFER_RETURN) {
        running_state->tool.top--;
        for (UInt i = 0; return_listeners[i]; i++)
            return_listeners[i](to.sp);
    }
}

void recorder_odd_return(Addr sp, Addr target)
{
    running_state->tool.top++; /* Generated code pops before it checks. */
    settle((Transfer){TRANSFER_RETURN, sp, target});
}

void recorder_odd_plain_return(void)
{
    Addr sp = *register_at(running_state, ARCH_SP);

    recorder_odd_return(sp, ((const Addr *)sp)[-1]);
}

void recorder_odd_jump(Addr sp, Addr target)
{
    settle((Transfer){TRANSFER_JUMP, sp, target});
}

void recorder_sp_loaded(Addr old_sp, Addr new_sp)
{
    GuestStack *stack = enter_helper();

    transfer_load_sp(stack, old_sp, new_sp);
    leave_helper(stack);
}

void recorder_in_setjmp(void)
{
    transfer_note_setjmp(enter_helper());
}

/* Only the function that was really called is noted, so a loop of tail calls takes no memory. */
void recorder_tail_jump(Addr function, Addr jump)
{
    Frame *top = running_state->tool.top;

    recorder_latest_tail_call = (TailCall){top, jump};
    if (top->target == function) {
        top->target = jump;
        top->branches_before_leaving = top->branches;
        top->branches = 0;
        top->context = (top->context & FRAME_SIGNAL) | FRAME_LEFT;
    }
}

void recorder_jump_back(Addr function, SizeT size)
{
    Frame *top = running_state->tool.top;

    if ((top->context & FRAME_LEFT) && top->target - function < size) {
        top->target = function;
        top->context &= FRAME_SIGNAL;
    }
}
