/* Free Pascal's names. */
#pragma once

#include "core/base/types.h"

/* "UNIT$_$TTHING_$__$$_GROW$LONGINT" becomes UNIT.TTHING.GROW, and a routine of the program itself
 * loses its unit. Any other name is given back as it is. Interned. */
const char *pascal_readable(const char *symbol);

/* Whether a readable name is of the runtime, whose routines stand between a line and the heap. */
bool pascal_is_runtime(const char *name);
