/* The wrappers that find each thread's stack, and count the threads that are never joined. */
#pragma once

#include "core/base/types.h"

/* Tells a new session of the calling thread's stack. The caller holds the recorder's lock. */
void threading_describe_self(void);

/* Whether the process, or one that it was forked from, has had a second thread. */
bool threading_has_been_used(void);

void threading_forked(void);
