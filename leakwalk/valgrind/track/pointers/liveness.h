/* A location is *live* at an address if the code from there
 * reads it before writing it. Compilers leave stale copies of pointers everywhere, so only a copy
 * in a live location shows that a function has the pointer.
 *
 * Only superblocks that have been translated are known, so ask after the code has run. */
#pragma once

#include "valgrind/track/locations.h"
#include "valgrind/track/tracker.h"

void liveness_note_block(const IRSB *block, Instruction last);

/* The live locations at a code address, on any path to the end of its function. Amortised O(1). */
Locations liveness_at(Addr address);

/* Whether the caller's own code reads a call's result. To be live on ARM, it need only be left
 * where the next callee may find its argument. */
Bool liveness_examines_result(Addr return_address);
