/* A program's own operator new and delete, which are any but the shared C++ library's. They run,
 * and are watched as the functions of --heap-fn are, since they need not take each block from
 * malloc. */
#pragma once

#include "valgrind/allocator/providers.h"

/* An object has been loaded. */
void own_operators_note_load(void);

/* Whether the core may replace an object's operator, which it knows by this name. */
Bool own_operators_allow_replacing(const Provider *provider, const HChar *name);

/* Before an operator that is not replaced first runs: the program's, or one that may call it. */
void own_operators_watch(Addr entry, const HChar *name);
