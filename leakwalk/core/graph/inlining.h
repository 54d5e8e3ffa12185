/* The source frames that a clue blames, in code that has inlined calls. */
#pragma once

#include "core/blame/view.h"
#include "core/model/notes.h"

/* How many of the source frames at `call`, innermost first, are of inlined calls that `other` is
 * not inside. */
unsigned inlined_apart(const Call *call, const Call *other);

/* A clue's stack, from the line that it blames. */
View clue_view(const Clue *clue);
