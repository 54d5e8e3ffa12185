/* The program's stacks, found by address: those of threads, coroutines and signal handlers.
 *
 * Nothing announces that a coroutine has ended, so a record may be stale. It is dropped when its
 * memory is released or when another stack is seen to use it. */
#pragma once

#include "core/base/tree.h"
#include "valgrind/stacks/shadow_stack.h"

typedef struct {
    union {
        TreeNode node;
        Addr high; /* The node's key: the stack pointer at the first instruction run here. */
    };
    Addr low; /* The stack pointer when it was last left. */
    ShadowStack shadow;
    Bool in_use; /* A thread is on it. */
    Addr outer;  /* The key of the stack that called into this one, or that a signal interrupted. */

    /* A stack can be a local array on another, its host. It is then good only for as long as the
     * call that owns the array. */
    Addr host;
    SizeT owner_depth;
    Frame owner;
    Addr lowest_guest; /* The lowest key that has had this stack as its host, or 0. */

    unsigned held_pointers; /* For --track=pointers, or 0. */
} GuestStack;

/* Called for a stack that has held_pointers, when calls on it may have ended with no return. */
extern void (*stack_map_on_frames_gone)(GuestStack *stack, Bool is_whole_stack);

/* Replaces any stack with this key. The result is in use. */
GuestStack *stack_map_add(Addr high, ContextId base);
void stack_map_remove(GuestStack *stack);
GuestStack *stack_map_get(Addr high);

/* The innermost stack whose live part holds `sp`, or NULL. O(log stacks). */
GuestStack *stack_map_find(Addr sp);

/* Notes how far down a stack is live, and drops the stale ones that it has run over. */
void stack_map_set_low(GuestStack *stack, Addr low);
