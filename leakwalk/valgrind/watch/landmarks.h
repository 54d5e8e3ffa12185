/* Functions that a description names, but whose arguments and results do not matter: those with the
 * roles wrap, shutdown and teardown. Each can also be watched in another role. */
#pragma once

#include "core/model/calls.h"
#include "valgrind/watch/description.h"

void landmarks_add(Addr entry, HeapRole role);
void landmarks_unmap(Addr start, SizeT length);

/* Adds a helper call if the superblock starts a shutdown or a teardown. */
IRSB *landmarks_instrument(Addr code_address, IRSB *original);

/* Is called at the first teardown after each shutdown, while the heap is still whole. */
extern void (*landmarks_on_teardown)(void);

/* Gives a new call its pool marks. */
void landmarks_mark_call(Call *call);
