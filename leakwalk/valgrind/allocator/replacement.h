/* The callbacks that the bodies of Valgrind's replacement functions reach by client request.
 * Only odd cases and failures come this way: see direct_entry.h. */
#pragma once

#include "core/model/contexts.h"

void replacement_register(void);
void replacement_init(void);

/* The running thread is about to run a body. Its stack is taken at the entry, so that it never
 * depends on frames in the preload object. */
void replacement_note_entry(ContextId caller, Addr allocator);
