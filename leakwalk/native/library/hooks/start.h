/* Starts a session: in a new program, in a running one, and in the child of a fork. */
#pragma once

#include "native/library/hooks/next.h"

/* For an attach, once the wrappers are in place. Gives the descriptor of the counters, which the
 * caller closes when the observer has them, or an errno negated. EBUSY says that an observer is at
 * work already. The session ends when the observer wants it to. */
int start_attached(const Settings *given, bool is_only_thread);
