/* Adds the code that keeps the shadow stack to a superblock. VEX must not chase, so that every call
 * and return ends one. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Calls made by functions that match `dropped`, if not NULL, go unrecorded. That is a deliberate
 * fault, to show that --verify-stacks finds one. */
void call_tracer_init(const HChar *dropped);

IRSB *call_tracer_instrument(IRSB *original);
