/* Keeps each thread's shadow stack as threads start, run, take signals and end. */
#pragma once

#include "valgrind/platform/registers.h"
#include "valgrind/stacks/stack_map.h"

void recorder_init(void);

/* When a thread enters generated code, and when it leaves. */
void recorder_start_running(ThreadId thread);
void recorder_stop_running(ThreadId thread);

void recorder_signal_delivered(ThreadId thread, Int signal, Bool on_alternate_stack);
void recorder_signal_returned(ThreadId thread, Int signal);
void recorder_thread_ended(ThreadId thread);

/* Good at any time, even inside a helper. */
Frame *recorder_top(ThreadId thread);
GuestStack *recorder_running_stack(void); /* Its shadow.top may be out of date: use recorder_top. */

/* Has `on_return` called, with the frame's stack pointer, if a frame of the running thread returns.
 * Gives that stack pointer, or 0 if the frame is no call. A longjmp past it calls nothing.
 * From then on, `on_return` also hears of the frames that others watch. */
Addr recorder_watch(Frame *frame, void (*on_return)(Addr sp));

/* For a listener that relies on frames which another has had watched. */
void recorder_listen(void (*on_return)(Addr sp));

/* Whether a watched call is still in progress. */
Bool recorder_is_watching(ThreadId thread, Addr sp);

/* A frame keeps only the first of its tail calls. This is the latest of any frame. */
typedef struct {
    const Frame *frame;
    Addr jump;
} TailCall;
extern TailCall recorder_latest_tail_call;

/* The helpers of generated code. */
void recorder_after_push(void);
void recorder_odd_return(Addr sp, Addr target);
void recorder_odd_plain_return(void); /* One that has popped only its return address. */
void recorder_odd_jump(Addr sp, Addr target);
void recorder_sp_loaded(Addr old_sp, Addr new_sp);
void recorder_in_setjmp(void);
void recorder_tail_jump(Addr function, Addr jump);
void recorder_jump_back(Addr function, SizeT size);
