/* The warning for a malloc that runs, and is neither replaced nor watched. */
#pragma once

#include "valgrind/allocator/providers.h"

/* Once for each file, even under -q. */
void unseen_malloc_warn(const Provider *provider);
