/* What may hold blocks, and could not be read. */
#pragma once

#include "core/graph/graph.h"
#include "native/inspect/subject.h"
#include "native/observer/heaps/heaps.h"

/* Makes only possibly lost the blocks that it could hold, and says so in a sentence, which is added
 * to an Array of const char *. */
void doubts_apply(const Subject *subject, const Heaps *heaps, Graph *graph, Array *caveats);
