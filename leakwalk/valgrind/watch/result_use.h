/* Whether a caller takes a function's result. A function that only stores a new block and returns
 * nothing often leaves its address in the result's register, and the run cannot tell the two apart.
 * The code after the call can. */
#pragma once

#include "core/model/contexts.h"
#include "valgrind/platform/valgrind_api.h"

/* For the innermost call of a context, which is in progress or has just returned. False when in
 * doubt. It decodes a few superblocks, so it must not be called during a translation. */
Bool result_is_used(ContextId context);
