/* Turns calls into source frames, with Valgrind's debug info. Each address is looked up once. */
#pragma once

#include "blame/source_frame.h"
#include "stacks/calls.h"

/* The frames that a call adds to a stack, innermost first and ending with NULL: the callee if it
 * left by a tail call, a note if this is a signal, and then the caller with what it inlined. */
SourceFrame *const *symbols_of_call(const Call *call);
