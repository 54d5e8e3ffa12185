/* Chooses the line of a window to name. With no debug info, only the opening is known to be right.
 */
#pragma once

#include "core/model/calls.h"
#include "valgrind/track/window.h"

typedef struct {
    Addr instruction;
    UInt line;      /* If it is a statement that has no instruction. Otherwise 0. */
    Bool is_narrow; /* The release belongs just there, or there is a jump that it must precede. */
} Choice;

/* `blocks` is as for window_find. `since` is an instruction of the function that owned the pointer:
 * inlined calls that it is not inside count as their callers' lines. */
Choice way_lines_choose(const Window *window, const Array *blocks, Addr since);

const Call *call_of_instruction(Addr instruction);
