/* Counts an object that an interpreter takes from a list of free ones as a new block, so that it
 * has the line that made it, and not the one that first had its memory. */
#pragma once

#include "record/blocks/foreign.h"
#include "valgrind/platform/valgrind_api.h"

/* After scripts_start. The heap is the interpreter's pool. */
void reused_objects_start(ForeignHeap *heap);

/* The latest block of any watched heap, until an object is born in it. */
extern Addr reused_objects_fresh_block;

/* Adds a helper call for each of the interpreter's stores that may be an object's birth. */
IRSB *reused_objects_instrument(Addr code_address, IRSB *original);
