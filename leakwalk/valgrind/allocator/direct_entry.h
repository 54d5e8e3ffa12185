/* Direct entry: a superblock that starts a replacement function becomes one helper call and a
 * return. That spares each call a client request, and with it a trip through the scheduler.
 *
 * A tool can neither set errno nor throw. So a failed malloc ends in the preload object, and a
 * failed new runs the C++ library's own code, which tries malloc for itself. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Gives `original` for any other superblock. Call it before watcher_instrument. */
IRSB *direct_entry_instrument(const VgCallbackClosure *closure, IRSB *original);
