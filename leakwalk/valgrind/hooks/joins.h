/* Follows threads from pthread_create until they are joined or detached. The kernel sees neither of
 * those, so the C library's functions are watched, and a static program needs its symbols. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void joins_init(void);

/* Adds a helper call if the superblock starts one of those functions. */
IRSB *joins_instrument(Addr code_address, IRSB *original);

void joins_before_clone(ThreadId parent, const UWord *arguments);
void joins_note_creation(ThreadId parent, ThreadId child);

/* The thread has asked to end, and is not being stopped with the process. */
void joins_note_end(ThreadId thread);
