/* What could kill the process for loading or running the library: a seccomp filter, or a shadow
 * stack. Both of these refuse, unless they can tell that nothing would. */
#pragma once

#include "native/observer/process/tracing.h"

/* All that can be known without stopping a thread. */
void filters_check_threads(void);

/* The rest. It lets the thread go before it refuses. */
void filters_check(const Traced *thread);
