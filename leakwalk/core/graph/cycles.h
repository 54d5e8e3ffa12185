/* Lost cycles, such as two shared_ptrs that own each other. */
#pragma once

#include "base/text.h"
#include "walk/folding.h"

/* Prints each shape of cycle that any of `blocks`, an XArray of NodeId, hangs on. */
void cycles_print(Printer print, Folding *chains, const XArray *blocks);
