/* Reports from the dominator tree. */
#pragma once

#include "core/base/text.h"
#include "core/graph/dominators.h"

/* The roots and the blocks that retain the most, up to `most` of each. */
void retainers_print(Output *out, const Graph *graph, const Retention *retention, unsigned most);
