/* Watches an allocator at work, without replacing it. A free is recorded at its entry and an
 * allocation at its return, so that another thread can never be given a block that we think is
 * live. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void watcher_init(void);

/* Adds a helper call if the superblock starts a watched function. */
IRSB *watcher_instrument(Addr code_address, IRSB *original);

/* Whether a thread is inside a watched allocator, so that what it allocates or maps is that one's.
 */
Bool watcher_is_inside(ThreadId thread);

/* Whether it is inside one or more, and all of them are pools. */
Bool watcher_is_in_pool(ThreadId thread);
