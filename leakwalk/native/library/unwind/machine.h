/* What unwinding needs to know of the processor, and of the frames that Linux and libc make on it.
 */
#pragma once

#include <ucontext.h>

#include "native/library/unwind/readable.h"
#include "native/library/unwind/rule.h"

typedef struct {
    Addr pc, sp;
    /* Where the frame pointers' values are. Few frames need them, so they are read late. */
    Addr fps_at[FRAME_POINTERS];
} Frame;

/* A frame that a signal interrupted. Its pc is the next instruction, with the Thumb bit. */
typedef struct {
    Frame frame;
    Addr link_at;     /* Where the link register is, or 0 if there is none. */
    Addr as_return;   /* The pc as unwind_callers gives it. */
    bool is_readable; /* False inside a Thumb IT block, whose conditions the code does not show. */
} Interrupted;

/* Removes arm64's pointer authentication code. */
static inline Addr machine_plain_address(Addr return_address)
{
#ifdef __aarch64__
    register Addr link __asm__("x30") = return_address;

    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors pass over. */
    return link;
#else
    return return_address;
#endif
}

/* Processors that have none pass over these instructions. */
static inline bool machine_has_shadow_stack(void)
{
#if defined __x86_64__
    Addr pointer = 0;

    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer)); /* rdsspq %rax */
    return pointer != 0;
#elif defined __aarch64__
    register Addr missing __asm__("x16") = 1;

    __asm__ volatile("hint 40" : "+r"(missing)); /* chkfeat */
    return missing == 0;
#else
    return false;
#endif
}

bool machine_follows_call(Readable *known, Addr address);
#ifndef __arm__
bool machine_follows_indirect_call(Readable *known, Addr address);
#endif

/* `sp` is the top of the handler's frame. False if the saved registers cannot be read. */
bool machine_interrupted(Readable *known, FrameRuleKind kind, Addr sp, Interrupted *result);

/* Where the function that makecontext has put in the context will return to. */
Addr machine_coroutine_return(const ucontext_t *context);
