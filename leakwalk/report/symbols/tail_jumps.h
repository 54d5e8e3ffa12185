/* Finds the jump by which a function left in a tail call, where the run had no symbols to see it.
 */
#pragma once

#include "core/model/calls.h"

/* `entered` is a call whose callee had no name in the run. `inner` is the next call in the stack,
 * or NULL if the allocator is next. Gives 0 unless the callee certainly left. Otherwise gives an
 * address in the jump or, if that could be one of several, an address that has no line. */
Addr tail_jump_between(const Call *entered, const Call *inner);
