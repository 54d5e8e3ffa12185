/* Asks the observer to act, and waits until it has. It needs no lock, so a signal handler may call
 * it. The thread is inside the library. */
#pragma once

#include "native/shared/counters.h"

enum { NO_ANSWER = -1 };

/* Gives the answer, which is 0 or 1, or NO_ANSWER if the observer is gone. That ends the session.
 * `text` can be NULL. */
int request(RequestKind kind, const char *text);
