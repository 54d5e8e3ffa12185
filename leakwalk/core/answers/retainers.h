/* Reports from the dominator tree. */
#pragma once

#include "base/text.h"
#include "walk/dominators.h"

/* The roots and the blocks that retain the most, up to `most` of each. */
void retainers_print(Printer print, const Graph *graph, const Retention *retention, UInt most);

/* The tree, with like blocks folded, as an execution tree. Gives NULL, or what went wrong. */
const HChar *retainers_write(const HChar *path, const Graph *graph, const Retention *retention);
