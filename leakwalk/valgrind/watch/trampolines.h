/* Allocators that are reached through a table of function pointers.
 *
 * Their functions may have no symbols, and a compiler may have inlined copies of them, each behind
 * a check that the table still holds the usual function. So each pointer is changed to that of a
 * trampoline: an address in our preload object, which is watched, and goes on to the function. The
 * table is found when a function that is known to call through it first reads it. */
#pragma once

#include "valgrind/watch/watched.h"

/* `caller` calls through the table, and the description names one of its slots. */
void trampolines_add(Function caller, WatchedFunction slot);
Bool trampolines_are_wanted(void);
Bool trampolines_have_caller(Addr entry);
void trampolines_unmap(Addr start, SizeT length);

/* NULL unless the code address is a trampoline. */
const WatchedFunction *trampoline_at(Addr code_address);

/* Ends a superblock with the jump from a trampoline to its function. */
IRSB *trampoline_end(IRSB *out, const WatchedFunction *trampoline);

/* Looks for the table, if the superblock is in a function that calls through one. */
IRSB *trampolines_instrument(Addr code_address, IRSB *original);

/* Gives a heap's tables their own functions back, or their trampolines again. */
void trampolines_set(const ForeignHeap *heap, Bool are_in_place);
