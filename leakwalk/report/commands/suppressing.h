/* Matches loss records against the suppressions, as Valgrind does during a run. */
#pragma once

#include "core/answers/losses.h"

/* `frames` is the record's number of them, as for loss_stack_view. */
bool record_is_suppressed(const LossRecord *record, unsigned frames);

/* The linker's name of the allocator, or NULL if the file does not have it. */
const char *allocator_of(ContextId site);
