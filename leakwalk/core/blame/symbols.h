/* Turns calls into source frames. Each address is looked up once. */
#pragma once

#include "blame/source_frame.h"
#include "stacks/calls.h"

/* The frames that a call adds to a stack, innermost first and ending with NULL: the callee if it
 * left by a tail call, a note if this is a signal, and then the caller with what it inlined. */
SourceFrame *const *symbols_of_call(const Call *call);

/* The SourceFrames at one address, innermost first. The array is kept, and is never empty. */
const XArray *symbols_of_place(const CodeObject *object, Addr address, Bool is_tail_call);
