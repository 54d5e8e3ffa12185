/* Copies the private memory of a running process, all at one moment if that can be done. */
#pragma once

#include "native/inspect/subject.h"

/* It refuses if this machine or container lacks the room. Unless `insists`, it gives up when a
 * thread runs, and says false. */
bool copying_take(Subject *subject, bool insists);

/* The private memory that the process has written. */
ULong copying_bytes(void);
