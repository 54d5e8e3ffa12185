/* The frames of a pool's wrappers at the top of a stack, which --blame=user passes over. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/contexts.h"

/* The context of the outermost call near the top of a stack that has a pool mark, or 0. */
ContextId pool_frames_end(ContextId context);

/* Whether a frame of that stack is the wrapper's, or lies above it. `next` is the parent of the
 * frame's context. */
bool pool_frames_include(ContextId end, ContextId next, const SourceFrame *frame);
