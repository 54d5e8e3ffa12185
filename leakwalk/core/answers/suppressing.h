/* Matches loss records against the suppressions, as Valgrind does during a run. */
#pragma once

#include "core/answers/losses.h"

/* The linker's name of the function that made a call, interned. NULL if that is not known. */
typedef const char *(*SymbolFinder)(const Call *call);

/* `frames` is the record's number of them, as for loss_stack_view. */
bool record_is_suppressed(const LossRecord *record, unsigned frames, SymbolFinder find_symbol);

/* The linker's name of the allocator, or NULL if the file does not have it. */
const char *allocator_of(ContextId site);
