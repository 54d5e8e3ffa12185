/* Turns calls into source frames. Each address is looked up once. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/calls.h"

/* The frames that a call adds to a stack, innermost first and ending with NULL: the callee if it
 * left by a tail call, a note if this is a signal, and then the caller with what it inlined. */
SourceFrame *const *symbols_of_call(const Call *call);

/* The last of those: the caller, after what it inlined. The array is as the next one is. */
const Array *symbols_of_caller(const Call *call);

/* The call has been given a name since. */
void symbols_forget_call(const Call *call);

/* The SourceFrames at one address, innermost first. The array is kept, and is never empty. */
const Array *symbols_of_place(const CodeObject *object, Addr address, bool is_tail_call);
