/* A step leads from one frame to its caller's. It is a rule, applied at one place on the stack.
 *
 * Stacks mostly repeat, so steps are kept, and each remembers which came next. To take one again
 * needs no rule and no arithmetic, only a look at the words that it depends on. The result is
 * therefore the same as with no steps kept. */
#pragma once

#include "native/library/unwind/machine.h"

enum { STEP_BITS = 10 };

typedef struct Step {
    Addr pc, sp;
    struct Step *next;
    Addr top, return_at;
    Addr fps_at[FRAME_POINTERS]; /* 0 if not saved here. */
    Addr fp;                     /* The value that it depends on, or 0. */
    uint32_t top_below_fp;       /* With RULE_REALIGNED, and otherwise 0. */
    uint8_t which_fp;
} Step;

typedef struct {
    Step all[1 << STEP_BITS];
} Steps;

/* The one place where the frame's step may be. */
static inline Step *steps_place(Steps *steps, const Frame *frame)
{
    return &steps->all[(uint32_t)(frame->pc + (frame->sp << 9)) * 0x9e3779b1U >> (32 - STEP_BITS)];
}

static inline Addr step_fp_at(const Step *step, const Frame *frame)
{
    return step->which_fp ? frame->fps_at[FRAME_POINTERS - 1] : frame->fps_at[0];
}

static inline bool step_fits(const Step *step, const Frame *frame)
{
    if (step->pc != frame->pc || step->sp != frame->sp)
        return false;
    if (LIKELY(!step->fp))
        return true;
    return *(const Addr *)step_fp_at(step, frame) == step->fp &&
           (!step->top_below_fp || *(const Addr *)(step->fp - step->top_below_fp) == step->top);
}

static inline void step_take(const Step *step, Frame *frame)
{
    for (unsigned i = 0; i < FRAME_POINTERS; i++)
        frame->fps_at[i] = step->fps_at[i] ? step->fps_at[i] : frame->fps_at[i];
    frame->pc = machine_plain_address(*(const Addr *)step->return_at);
    frame->sp = step->top;
}

/* False if the rule leads nowhere, or to memory that cannot be read, and then `step` is unchanged.
 * `link_at` is where the return address is if the rule does not say, or 0. */
bool step_make(Step *step, Readable *known, const Frame *frame, Rule rule, Addr link_at);
