/* The arguments that a function was entered with, for a few functions that are chosen as the
 * program runs. Nothing is added to the code of the others. */
#pragma once

#include "core/blame/wrapper_evidence.h"
#include "valgrind/platform/valgrind_api.h"

/* Has a function's next calls recorded. That costs a translation now and a few stores for each
 * call, and stops by itself once the function has proved to be a busy one. */
void arguments_record(Addr entry);

/* These fill in the arguments of the call in progress whose frame has this stack pointer. The first
 * needs that call to have been recorded. The second knows the first call of each function that has
 * lately run for the first time, and cannot tell it from a later one. */
Bool arguments_recorded(Addr entry, Addr sp, Sighting *sighting);
Bool arguments_of_first_call(Addr entry, Addr sp, Sighting *sighting);

IRSB *arguments_instrument(Addr code_address, IRSB *original);
