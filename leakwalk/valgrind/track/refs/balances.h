/* Keeps a *balance* for each call in progress that has had to do with a followed block: it was
 * given the block, or changed its count or its stored pointers, or a callee did. When the call
 * returns, the balance becomes an outcome, and is added to the caller's. It needs both
 * --track=pointers, which sees the stores, and --track=refs, which sees the changes. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker balances_tracker;
