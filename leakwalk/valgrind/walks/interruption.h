/* Valgrind holds every signal back while the tool works, so a long walk must look for them itself.
 */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void interruption_start_walk(void);

/* The name of a signal that should end the walk now, or NULL. The signal stays pending, for the
 * program. A short walk is always let finish. */
const HChar *interruption_pending(void);
