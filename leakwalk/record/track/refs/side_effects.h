/* The stores, calls and returns in the code that has run, by address. They tell a function that
 * only changes a count from one that does other work too. The caller holds the recorder's lock. */
#pragma once

#include "core/blame/source_frame.h"

typedef enum {
    EFFECT_STORE = 1, /* To anything but the stack. */
    EFFECT_CALL = 2,
    EFFECT_RETURN = 4,
    EFFECT_COUNT_CHANGE = 8, /* A store to a count. */
} Effect;

/* Takes the instruction's address as a SourceFrame has it. A later effect replaces an earlier. */
void side_effects_add(Addr instruction, Effect effect);

/* The Effects of the other lines of a frame's function, near its address. With no symbol, the
 * function is taken to lie between two returns. */
unsigned side_effects_around(const SourceFrame *frame);
