/* What the linker's name for some code says of it. */
#pragma once

#include "base/valgrind_api.h"

/* A veneer, a thunk or the lazy binder, which only passes a call on. */
Bool is_stub_name(const HChar *name);

/* Whether two symbols are pieces of one source function, such as f and f.part.0 or f.cold. The
 * second can be NULL. */
Bool symbols_are_one_function(const HChar *first, const HChar *second);
