/* Free Pascal's names. */
#pragma once

#include "base/valgrind_api.h"

/* "UNIT$_$TTHING_$__$$_GROW$LONGINT" becomes UNIT.TTHING.GROW, and a routine of the program itself
 * loses its unit. Any other name is given back as it is. Interned. */
const HChar *pascal_readable(const HChar *symbol);

/* Whether a readable name is of the runtime, whose routines stand between a line and the heap. */
Bool pascal_is_runtime(const HChar *name);
