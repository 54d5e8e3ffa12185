/* Finds wrappers, by following a new block up through the functions that return it.
 *
 * It looks at a site's first blocks, and afterwards only at those of another size, while a function
 * on its stack is undecided. A site with none such costs nothing more. It needs the shadow stack.
 */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Call it before any site exists. */
void wrapper_finder_start(void);

/* Adds nothing unless the finder has started, and wants this function's arguments. */
IRSB *wrapper_finder_instrument(Addr code_address, IRSB *original);
