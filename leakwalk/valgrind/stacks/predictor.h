/* Valgrind looks up the target of each return and indirect jump, but links a direct jump to its
 * translation. A superblock is translated just before it first runs, so we can see where it is
 * about to go, and most go to the same place ever after. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Ends a superblock with a direct jump, taken if its target is the likely one. */
void predictor_add_jump(IRSB *block);
