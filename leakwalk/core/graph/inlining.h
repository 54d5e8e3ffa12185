/* Which inlined frames two places in one function's code have in common. */
#pragma once

#include "core/model/calls.h"

/* How many of the source frames at `call`, innermost first, are of inlined calls that `other` is
 * not inside. */
unsigned inlined_apart(const Call *call, const Call *other);
