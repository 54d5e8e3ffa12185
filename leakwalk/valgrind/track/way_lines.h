/* Chooses the line of a window to name. With no debug info, only the opening is known to be right.
 */
#pragma once

#include "valgrind/track/scope.h"
#include "valgrind/track/window.h"

/* `blocks` is as for window_find. `since` is an instruction of the function that owned the pointer:
 * inlined calls that it is not inside count as their callers' lines. */
Choice way_lines_choose(Arena *arena, const Window *window, const Array *blocks, Addr since);

/* For a release that belongs just after an instruction, or just before it. */
Choice way_lines_beside(Arena *arena, Addr instruction, Bool is_after, const Array *blocks,
                        Addr since);

/* For one that belongs after a release, which may be under a guard or in a loop of its own. Those
 * have none of the `others`, which is an Array of Addr. No instruction if there is no such. */
Choice way_lines_past_guards(Arena *arena, Addr release, const Array *others, const Array *blocks,
                             Addr since);

/* The jump or the closing brace that the source goes on to from an instruction. It has no
 * instruction if there is no source, or control may go elsewhere. */
Choice way_lines_way_out_after(Arena *arena, Addr instruction, const Array *blocks);
