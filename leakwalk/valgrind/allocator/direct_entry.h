/* Direct entry: a superblock that starts a replacement function becomes one helper call and a
 * return. That spares each call a client request, and with it a trip through the scheduler.
 *
 * A tool cannot set errno, so failures and odd arguments fall through to the function's body. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Gives `original` for any other superblock. */
IRSB *direct_entry_instrument(const VgCallbackClosure *closure, IRSB *original);
