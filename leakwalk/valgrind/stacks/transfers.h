/* Control transfers that are not a plain call or return: longjmp, exceptions, coroutine switches,
 * and returns that serve as jumps. Each function takes the stack that a thread is on, brings the
 * shadow stacks up to date, and gives the stack that the thread is on afterwards. */
#pragma once

#include "valgrind/stacks/stack_map.h"

typedef enum { TRANSFER_CALL, TRANSFER_JUMP, TRANSFER_RETURN } TransferKind;

typedef struct {
    TransferKind kind;
    Addr sp; /* After a jump or return; before a call. */
    Addr target;
} Transfer;

/* The stack pointer was loaded, not adjusted. Leaves a marker unless no call can have ended. */
void transfer_load_sp(GuestStack *current, Addr old_sp, Addr new_sp);

/* For a transfer under a marker, and for one that disagrees with the top frame. */
GuestStack *transfer_settle(GuestStack *current, Transfer transfer);

/* The top frame is a call to setjmp or its like, which may return again. */
void transfer_note_setjmp(const GuestStack *current);

/* Suspends `current`, whose low end must be set, and makes `next` the stack in use. */
GuestStack *transfer_switch(GuestStack *current, GuestStack *next);
