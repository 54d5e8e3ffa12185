/* What the code that has run does, so that a function whose only job is to step a count can be told
 * from one that does so in passing. The caller holds the recorder's lock. */
#pragma once

#include "core/blame/source_frame.h"

typedef enum {
    EFFECT_STORE = 1, /* To anything but the stack. */
    EFFECT_CALL = 2,
    EFFECT_RETURN = 4,
    EFFECT_COUNT_CHANGE = 8, /* A store to a count. */
} Effect;

/* Takes the address that a frame at the instruction would have. The latest effect of each stands.
 */
void effects_add(Addr instruction, Effect effect);

/* The set of Effect that a frame's function has, with what it has inlined, apart from the frame's
 * own instruction and line. With no symbol, a function is taken to lie between two returns. */
unsigned effects_around(const SourceFrame *frame);
