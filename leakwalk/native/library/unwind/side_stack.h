/* Runs a function on another stack. Only ARM needs it, and no ARM has a shadow stack to upset. */
#pragma once

#include "core/base/types.h"

/* Signals wait meanwhile, so that no handler runs there, and the function must not fault. The
 * caller's registers are left on its own stack, where a walk looks for them. `top` is a multiple of
 * 8. Nothing is run if signals cannot be blocked. */
void side_stack_run(void *top, void (*function)(void *), void *argument);
