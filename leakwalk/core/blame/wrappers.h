/* The wrappers that a run has found. A wrapper is a function that passes its caller's size down and
 * the block back up. Each is known by a place in its code: a call that it makes, the jump by which
 * it leaves, or its entry if it has no symbol.
 *
 * What one profile has found holds for all that the process has read, wherever they have the same
 * build or the same line of source. Two profiles then blame alike, and can be compared. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/contexts.h"

typedef struct {
    const CodeObject *object; /* Can be NULL. */
    Addr address;
} CodePlace;

/* That of its innermost call. */
static inline CodePlace context_place(ContextId context)
{
    return (CodePlace){context_call(context)->object, context_call(context)->address};
}

/* A place is a wrapper's while it has been added more often than withdrawn. */
void wrappers_add(CodePlace place);
void wrappers_withdraw(CodePlace place);

bool wrappers_have_place(CodePlace place);

/* Also true of a copy of the same line that the compiler has inlined or cloned. */
bool wrappers_have_frame(const SourceFrame *frame);

/* An Array of CodePlace, which the caller deletes. */
Array *wrappers_places(void);
