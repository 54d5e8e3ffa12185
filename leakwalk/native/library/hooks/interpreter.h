/* Finds an interpreter among the loaded objects, and stands between it and its own allocator. */
#pragma once

#include "core/base/types.h"

/* As a session starts. One that is loaded later is found when it is first in a stack. The caller is
 * inside the library, and holds no lock. */
void interpreter_look(bool is_running);
