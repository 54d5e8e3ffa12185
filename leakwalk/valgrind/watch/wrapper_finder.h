/* Finds wrappers, by following a new block up through the functions that return it.
 *
 * It looks at a site's first blocks, and later only at those of another size, until every function
 * on its stack has been judged. The site then costs nothing more. It needs the shadow stack. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Call it before any site exists. */
void wrapper_finder_start(void);

/* Adds nothing unless the finder has started, and wants this function's arguments. */
IRSB *wrapper_finder_instrument(Addr code_address, IRSB *original);
